import { assemble, isBase, type Pieces, spell } from './assemble.ts';
import { isContainer } from './containers.ts';
import { meaningOf } from './keys.ts';
import { splitName } from './name.ts';
import type { Scope } from './scope.ts';
import { nameOf, type Setting } from './settings.ts';
import { type Evidence, onRegistry } from './shape.ts';
import { isText, slice } from './site.ts';

/** A name that a setting may give, and what speaks for it. */
export interface Candidate {
  pieces: Pieces;
  evidence: Evidence;
}

const PULL_KEYS = ['imagePullPolicy', 'pullPolicy', 'imagePullSecrets'];
/** On these, an account and one more part make a whole image name. */
const TWO_LEVEL_REGISTRY = /^(?:docker|quay)\.io\//;
const MACHINE_KEYS = ['flavor', 'machineType', 'instanceType', 'serverType', 'region', 'zone', 'sshKeys'];

const RUNS = /(?:container|sidecar)s?$/i;
const KEEPS_OTHER_THINGS = /build|helm|git|backup|mirror|upstream|proxy.?cache/i;

/** Whether a plain `repository` with no tag is a whole image: by what holds it, or in a configuration file by its path. */
function isWholeRepository({ name, text }: Setting, repository: string, scope: Scope): boolean {
  const [host = '', ...path] = repository.split('/');
  if (name !== 'repository' || path.length === 0 || /chart|helm/.test(path.join())) return false;
  const holder = nameOf(scope.site);
  // Where the host is left out, or shared by one project's images, one more part makes a name.
  const parts = host.endsWith('.pkg.dev') ? 3 : host.endsWith('k8s.io') || !host.includes('.') ? 1 : 2;
  if (path.length < parts) return false;
  if (scope.amongImages || RUNS.test(holder)) return true;
  return text.host !== undefined && onRegistry(repository) && !KEEPS_OTHER_THINGS.test(holder);
}

/** A `repository` or `name` alone may be a git repository, a label, or the prefix of other images. */
function ofPart(setting: Setting, pieces: Pieces, scope: Scope): Evidence | undefined {
  const { name, meaning } = setting;
  const { stem, role, saysImage } = meaning;
  const holder = meaningOf(nameOf(scope.site));
  if (scope.ofImages && stem === '') return role === 'repository' && holder.oneImage ? 'likely' : 'hinted';
  if (meaning.artifact || holder.artifact || scope.has('chart') || scope.site.key === 'global') return undefined;
  const { repository, tag, digest } = splitName(spell(pieces));
  const segments = repository.split('/').length;
  if (segments === 1 && repository.includes('.')) return undefined; // only a host
  const complete =
    tag === undefined && digest === undefined
      ? (segments > 2 && (saysImage || TWO_LEVEL_REGISTRY.test(repository))) ||
        isWholeRepository(setting, repository, scope)
      : saysImage || /container/i.test(name) || scope.amongImages || (segments > 1 && onRegistry(repository));
  return complete || scope.has(...PULL_KEYS) ? 'hinted' : undefined;
}

function ofImageKey({ meaning, text }: Setting, scope: Scope): Evidence | undefined {
  if (!meaning.saysImage) return scope.ofImages ? 'hinted' : undefined;
  if (!meaning.oneImage) return 'hinted';
  if (scope.has(...PULL_KEYS, 'command', 'args') || isContainer(scope.site)) return 'likely';
  // Machines have disk images, and an application's own configuration has pictures.
  const inConfiguration = text.host !== undefined && typeof text.key === 'string' && !text.key.startsWith('-');
  return inConfiguration || scope.has(...MACHINE_KEYS) ? 'hinted' : 'likely';
}

/** The name in `docker://…`, and in `oci://…` where KServe runs it as a container. */
function withoutTransport({ name, text }: Setting): Pieces | undefined {
  const scheme = ['docker://', ...(name === 'storageUri' ? ['oci://'] : [])].find((each) =>
    text.value.startsWith(each),
  );
  return scheme === undefined ? undefined : [slice(text, scheme.length)];
}

/** A value that no name is built around counts by its shape, or as a member of a collection of images. */
function onItsOwn({ name, meaning: { role, artifact }, text }: Setting, scope: Scope): Evidence | undefined {
  const isLabel = role === 'name' && scope.get('image', '') !== undefined;
  const isVersion = (role === 'tag' || role === 'digest') && !text.value.includes('/');
  if ((artifact && !scope.ofImages) || isLabel || isVersion || !/[/:@]/.test(text.value)) return undefined;
  const qualified = /[:@]/.test(text.value) || (onRegistry(text.value) && text.value.split('/').length > 2);
  const isMember = scope.ofImages && role === undefined && !isText(scope.site);
  if (qualified && (isMember || /(?:container|sidecar)$/i.test(name))) return 'hinted';
  // A bare path is no image, but a parameter in it may bring a tag.
  return /[:@${]/.test(text.value) ? 'none' : undefined;
}

/** Whether the setting is the whole image of a container in a custom resource. */
export const isContainerImage = ({ name, text }: Setting, scope: Scope): boolean =>
  name === 'image' && !text.host && isContainer(scope.site) && !scope.has('registry', 'repository', 'tag');

/** What a setting of one word could mean as an image. */
export function candidateOf(setting: Setting, scope: Scope): Candidate | undefined {
  const { meaning, text } = setting;
  const bare = withoutTransport(setting);
  if (bare) return { pieces: bare, evidence: 'likely' };
  if (isContainerImage(setting, scope)) return { pieces: [text], evidence: 'declared' };
  if (isBase(setting, scope)) {
    const pieces = assemble(setting, scope);
    const evidence = meaning.role === 'image' ? ofImageKey(setting, scope) : ofPart(setting, pieces, scope);
    if (evidence) return { pieces, evidence };
  }
  const evidence = onItsOwn(setting, scope);
  return evidence && { pieces: [text], evidence };
}
