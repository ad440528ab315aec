import { isMapping } from '../model/resource.ts';
import { meaningOf, type Role } from './keys.ts';
import { hostLength, splitName } from './name.ts';
import { entriesOf, type Setting } from './settings.ts';
import { isPrefix, onRegistry } from './shape.ts';
import { child, keyOf, lineage, type Site, type Text } from './site.ts';

/** A name's text in order. Plain strings are the separators between fields. */
export type Pieces = (Text | string)[];

export const spell = (pieces: Pieces): string =>
  pieces.map((piece) => (typeof piece === 'string' ? piece : piece.value)).join('');

/** The settings that stand side by side in one mapping or list. */
export class Scope {
  private readonly byRole = new Map<string, Setting>();
  /** The key above says that this is an image's own mapping, or a collection of images. */
  readonly ofImages: boolean;

  constructor(
    readonly site: Site,
    readonly settings: Setting[],
    known = false,
  ) {
    this.ofImages = known || meaningOf(keyOf(site)).role === 'image';
    for (const each of settings) {
      const { role, stem } = each.meaning;
      // `tag` outranks `version`, which may be the application's.
      const outranked = /version$/i.test(each.name) && this.byRole.has(`${role} ${stem}`);
      if (role && each.text.value !== '' && !outranked) this.byRole.set(`${role} ${stem}`, each);
    }
  }

  get(role: Role, stem: string): Setting | undefined {
    return this.byRole.get(`${role} ${stem}`);
  }

  /** Also takes `DATABASE_VERSION` for `ACME_DATABASE_IMAGE`, and `IMAGE_TAG` for any image. */
  nearest(role: Role, stem: string): Setting | undefined {
    const words = stem.split(' ');
    for (let start = 0; start < words.length; start += 1) {
      const found = this.get(role, words.slice(start).join(' '));
      if (found) return found;
    }
    const shared = this.get(role, '');
    return shared && (shared.meaning.saysImage || shared.name === 'hub') ? shared : undefined;
  }
}

/** Whether the setting holds the last part of a name's path, so that the name is built around it. */
export function isBase({ meaning: { role, stem }, text }: Setting, scope: Scope): boolean {
  if (role === 'image') return true;
  if ((role !== 'repository' && role !== 'name') || scope.get('image', stem)) return false;
  const name = scope.get('name', stem);
  const repository = scope.get('repository', stem)?.text.value;
  // In a list, or outside an image's own mapping, `name` is mostly a label.
  const ownMapping = scope.ofImages && typeof scope.site.key === 'string';
  const nameIsPart =
    name !== undefined &&
    (repository === undefined
      ? scope.ofImages || scope.get('registry', stem) !== undefined
      : (ownMapping || stem !== '') && !`/${repository}`.endsWith(`/${name.text.value}`));
  return role === 'name' ? nameIsPart : !nameIsPart && text.value !== '';
}

const hasHost = (text: string) => hostLength(text) > 0;
const scopes = new WeakMap<object, Scope>();

/** The mappings above a scope and their `global` blocks, where a registry for all images is set. */
function surroundings(site: Site): Scope[] {
  return lineage(site)
    .filter(({ host }) => host === site.host)
    .flatMap((above) => (above === site ? [child(above, 'global')] : [above, child(above, 'global')]))
    .flatMap((above) => {
      if (!isMapping(above.value)) return [];
      const scope = scopes.get(above.value) ?? new Scope(above, entriesOf(above));
      scopes.set(above.value, scope);
      return scope;
    });
}

/** A registry that is set further up. Only a name of one part takes a path from there too. */
function inherited(path: string, scopesAbove: Scope[]): Text | undefined {
  for (const scope of scopesAbove) {
    const registry = scope.get('registry', '');
    const base = scope.get('repository', '') ?? scope.settings.find(({ name }) => name === 'base');
    const whole = path.includes('/');
    if (registry && isPrefix(registry.text.value) && !(whole && registry.name === 'hub')) return registry.text;
    if (base && !whole && isPrefix(base.text.value) && onRegistry(base.text.value)) return base.text;
  }
  return undefined;
}

const before = (prefix: Text, pieces: Pieces): Pieces => [prefix, prefix.value.endsWith('/') ? '' : '/', ...pieces];

function withVersion(pieces: Pieces, tag: Text | undefined, digest: Text | undefined): Pieces {
  const written = splitName(spell(pieces));
  if (written.digest !== undefined) return pieces;
  const all = [...pieces];
  if (tag && written.tag === undefined)
    all.push(tag.value.startsWith('sha256:') ? '@' : /^[:@]/.test(tag.value) ? '' : ':', tag);
  if (digest && !spell(all).includes('@')) {
    if (/^(?:sha\d+:)?[a-f\d]{64,}$/.test(digest.value))
      all.push(digest.value.includes(':') ? '@' : '@sha256:', digest);
  }
  return all;
}

/** Joins a base with the registry, repository, tag and digest that its neighbours give. */
export function assemble(base: Setting, scope: Scope): Pieces {
  const { role, stem } = base.meaning;
  let pieces: Pieces = [base.text];
  const repository = role === 'repository' ? undefined : scope.nearest('repository', stem)?.text;
  const partial = !hasHost(base.text.value);
  if (repository && partial && isPrefix(repository.value) && !base.text.value.startsWith(`${repository.value}/`)) {
    if (!base.text.value.includes('/') || hasHost(`${repository.value}/`)) pieces = before(repository, pieces);
  }

  let tag = scope.nearest('tag', stem)?.text;
  if (!hasHost(spell(pieces))) {
    const own = scope.nearest('registry', stem)?.text;
    const above = own ? [] : surroundings(scope.site);
    const registry = own && isPrefix(own.value) ? own : inherited(spell(pieces), above);
    if (registry) {
      pieces = before(registry, pieces);
      tag ??= above.map((each) => each.get('tag', '')).find((found) => found && /tag$/i.test(found.name))?.text;
    }
  }
  return withVersion(pieces, tag, scope.nearest('digest', stem)?.text);
}
