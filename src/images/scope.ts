import { isMapping } from '../model/resource.ts';
import { remember } from '../system/collections.ts';
import { meaningOf, type Role } from './keys.ts';
import { entriesOf, nameOf, type Setting } from './settings.ts';
import { child, children, keyOf, lineage, type Site } from './site.ts';

/** The settings that stand side by side in one mapping, list or block of text. */
export class Scope {
  private byRole?: Map<string, Setting>;
  /** A registry or repository is among the settings. */
  readonly hasPrefix: boolean;

  constructor(
    readonly site: Site,
    readonly settings: Setting[],
    /** This is an image's own mapping, or a collection of images. */
    readonly ofImages = meaningOf(nameOf(site)).role === 'image',
  ) {
    this.hasPrefix = settings.some(({ meaning: { role } }) => role === 'registry' || role === 'repository');
  }

  get(role: Role, stem: string): Setting | undefined {
    // Later entries win, and `tag` outranks `version`, which may be the application's.
    this.byRole ??= new Map(
      [...this.settings.filter(isVersion), ...this.settings.filter((each) => !isVersion(each))]
        .filter(({ meaning, text }) => meaning.role && text.value !== '')
        .map((each) => [`${each.meaning.role} ${each.meaning.stem}`, each]),
    );
    return this.byRole.get(`${role} ${stem}`);
  }

  /** Also takes `DATABASE_VERSION` or `ACME_REGISTRY` for `ACME_DATABASE_IMAGE`, and `IMAGE_TAG` for any image. */
  nearest(role: Role, stem: string): Setting | undefined {
    const words = stem.split(' ');
    const ends = words.map((_, start) => words.slice(start));
    const starts = role === 'registry' ? words.slice(1).map((_, cut) => words.slice(0, -1 - cut)) : [];
    const related = [...ends, ...starts].map((part) => this.get(role, part.join(' '))).find(Boolean);
    const shared = this.get(role, '');
    return related ?? (shared?.meaning.saysImage || shared?.name === 'hub' ? shared : undefined);
  }

  /** This is one member of a collection of images. */
  get amongImages(): boolean {
    return meaningOf(keyOf(this.site.parent)).role === 'image';
  }

  has(...keys: string[]): boolean {
    return keys.some((key) => child(this.site, key).value !== undefined);
  }

  /** The mappings above this one in its document and their `global` blocks, nearest first. */
  surroundings(): Scope[] {
    return lineage(this.site)
      .filter(({ host }) => host === this.site.host)
      .flatMap((above) => remember(scopesAt, above, () => [above, child(above, 'global')].flatMap(scopeOf)))
      .filter(({ site }) => site !== this.site);
  }
}

const scopesAt = new WeakMap<Site, Scope[]>();
const scopeOf = (site: Site): Scope[] => (isMapping(site.value) ? [new Scope(site, entriesOf(children(site)))] : []);
const isVersion = ({ name }: Setting) => /version$/i.test(name);
