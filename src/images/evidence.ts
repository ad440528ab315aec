import type { Mapping } from '../model/resource.ts';
import type { Pieces, Scope } from './assemble.ts';
import { isContainer } from './containers.ts';
import { meaningOf } from './keys.ts';
import { splitName } from './name.ts';
import type { Setting } from './settings.ts';
import { type Evidence, onRegistry } from './shape.ts';
import { keyOf } from './site.ts';

const CONTAINER_NEIGHBOURS = ['imagePullPolicy', 'pullPolicy', 'imagePullSecrets', 'command', 'args'];
const MACHINE_NEIGHBOURS = ['flavor', 'machineType', 'instanceType', 'serverType', 'region', 'zone', 'sshKeys'];

const hasAny = ({ site }: Scope, keys: string[]) => keys.some((key) => Object.hasOwn(site.value as Mapping, key));

/** A `repository` or `name` alone may be a git repository, a label, or the prefix of other images. */
function ofPartial({ meaning, text }: Setting, pieces: Pieces, scope: Scope): Evidence | undefined {
  const { stem, role, saysImage } = meaning;
  if (scope.ofImages && stem === '')
    return role === 'repository' && !/s$/.test(keyOf(scope.site)) ? 'likely' : 'hinted';
  const tagged = scope.nearest('tag', stem) !== undefined || splitName(text.value).tag !== undefined;
  if (!tagged) return saysImage && text.value.split('/').length > 2 ? 'hinted' : undefined;
  if (meaning.artifact || meaningOf(keyOf(scope.site)).artifact || hasAny(scope, ['chart'])) return undefined;
  const [first] = pieces;
  const amongImages =
    meaningOf(keyOf(scope.site.parent)).role === 'image' || hasAny(scope, ['pullPolicy', 'imagePullPolicy']);
  return saysImage || amongImages || (typeof first === 'object' && onRegistry(first.value)) ? 'hinted' : undefined;
}

/** What a base's name and neighbours say about the name that is built around it; undefined if that is no image. */
export function evidenceFor(base: Setting, pieces: Pieces, scope: Scope): Evidence | undefined {
  if (base.meaning.role !== 'image') return ofPartial(base, pieces, scope);
  if (!base.meaning.saysImage && !scope.ofImages) return undefined;
  const { site } = scope;
  if (base.name === 'image' && isContainer(site))
    return site.host || /[*?|]/.test(base.text.value) ? 'likely' : 'declared';
  if (hasAny(scope, CONTAINER_NEIGHBOURS) && base.meaning.endsInImage) return 'likely';
  if (hasAny(scope, MACHINE_NEIGHBOURS)) return 'hinted';
  // An application's own configuration uses the word for pictures too.
  return base.meaning.endsInImage && !site.host ? 'likely' : 'hinted';
}
