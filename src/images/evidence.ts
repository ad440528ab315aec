import { isBase, type Pieces, assemble, spell } from './assemble.ts';
import { isContainer } from './containers.ts';
import { meaningOf } from './keys.ts';
import { splitName } from './name.ts';
import type { Scope } from './scope.ts';
import { nameOf, type Setting } from './settings.ts';
import { type Evidence, onRegistry } from './shape.ts';
import { isText, keyOf, slice } from './site.ts';

/** A name that a setting may give, and what speaks for it. */
export interface Candidate {
  pieces: Pieces;
  evidence: Evidence;
}

const PULL_KEYS = ['imagePullPolicy', 'pullPolicy', 'imagePullSecrets'];
const MACHINE_KEYS = ['flavor', 'machineType', 'instanceType', 'serverType', 'region', 'zone', 'sshKeys'];

/** A `repository` or `name` alone may be a git repository, a label, or the prefix of other images. */
function ofPart({ name, meaning, text }: Setting, pieces: Pieces, scope: Scope): Evidence | undefined {
  const { stem, role, saysImage } = meaning;
  const holder = meaningOf(nameOf(scope.site));
  if (scope.ofImages && stem === '') return role === 'repository' && holder.oneImage ? 'likely' : 'hinted';
  const { repository, tag, digest } = splitName(spell(pieces));
  if (tag === undefined && digest === undefined) {
    const complete = scope.has(...PULL_KEYS) || (saysImage && text.value.split('/').length > 2);
    return complete ? 'hinted' : undefined;
  }
  if (meaning.artifact || holder.artifact || scope.has('chart')) return undefined;
  const amongImages = meaningOf(keyOf(scope.site.parent)).role === 'image' || scope.has(...PULL_KEYS);
  const onItsRegistry = repository.includes('/') && onRegistry(repository);
  return saysImage || /container/i.test(name) || amongImages || onItsRegistry ? 'hinted' : undefined;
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
function onItsOwn({ meaning: { role, artifact }, text }: Setting, scope: Scope): Evidence | undefined {
  const isLabel = role === 'name' && scope.get('image', '') !== undefined;
  const isVersion = (role === 'tag' || role === 'digest') && !text.value.includes('/');
  if (artifact || isLabel || isVersion || !/[/:@]/.test(text.value)) return undefined;
  const qualified = /[:@]/.test(text.value) || (onRegistry(text.value) && text.value.split('/').length > 2);
  return scope.ofImages && role === undefined && qualified && !isText(scope.site) ? 'hinted' : 'none';
}

/** What a setting of one word could mean as an image. */
export function candidateOf(setting: Setting, scope: Scope): Candidate | undefined {
  const { name, meaning, text } = setting;
  const bare = withoutTransport(setting);
  if (bare) return { pieces: bare, evidence: 'likely' };
  if (name === 'image' && !text.host && isContainer(scope.site) && !scope.has('registry', 'repository', 'tag')) {
    return { pieces: [text], evidence: 'declared' };
  }
  if (isBase(setting, scope)) {
    const pieces = assemble(setting, scope);
    const evidence = meaning.role === 'image' ? ofImageKey(setting, scope) : ofPart(setting, pieces, scope);
    if (evidence) return { pieces, evidence };
  }
  const evidence = onItsOwn(setting, scope);
  return evidence && { pieces: [text], evidence };
}
