import type { Path } from '../model/place.ts';
import type { ImagePart } from '../model/record.ts';
import { isMapping, type Mapping } from '../model/resource.ts';

/** A node of a resource, or of text embedded in it, with the way that leads there. */
export interface Site {
  value: unknown;
  /** Absent on a root, and on a piece of a string that has no name of its own. */
  key?: string | number;
  parent?: Site;
  /** The string that this was read from. */
  host?: Text;
  /** Where a scalar starts in `host`. */
  offset?: number;
}

export interface Text extends Site {
  value: string;
}

/** A scalar of an embedded document. */
export class Excerpt {
  constructor(
    readonly text: string,
    readonly offset: number,
  ) {}
}

export const isText = (site: Site): site is Text => typeof site.value === 'string';

const heldAt = ({ value }: Site, key: string | number): unknown =>
  typeof value === 'object' && value !== null ? (value as Mapping)[key] : undefined;

export function child(parent: Site, key: string | number): Site {
  const { host } = parent;
  const value = heldAt(parent, key);
  return value instanceof Excerpt
    ? { value: value.text, key, parent, host, offset: value.offset }
    : { value, key, parent, host, offset: undefined };
}

export function children(site: Site): Site[] {
  if (Array.isArray(site.value)) return site.value.map((_, index) => child(site, index));
  return isMapping(site.value) ? Object.keys(site.value).map((key) => child(site, key)) : [];
}

export const descend = (site: Site, ...path: Path): Site => path.reduce(child, site);

export function textAt(site: Site, key: string): string | undefined {
  const value = heldAt(site, key);
  return value instanceof Excerpt ? value.text : typeof value === 'string' ? value : undefined;
}

/** A string, or a number as it prints: a version is often left unquoted. */
export const asText = (site: Site): Text | undefined =>
  isText(site) ? site : typeof site.value === 'number' ? { ...site, value: String(site.value) } : undefined;

export const slice = (host: Text, start: number, end?: number, key?: string): Text => ({
  value: host.value.slice(start, end),
  key,
  parent: host,
  host,
  offset: start,
});

/** The site and all above it, nearest first. */
export function lineage(site: Site | undefined): Site[] {
  const sites = [];
  for (let next = site; next; next = next.parent) sites.push(next);
  return sites;
}

/** Leads on into embedded text. */
export const pathOf = (site: Site): Path =>
  lineage(site)
    .map(({ key }) => key)
    .filter((key) => key !== undefined)
    .reverse();

/** The nearest site, this one included, that is a mapping's entry. */
export function keyedAbove(site: Site | undefined): Site | undefined {
  let next = site;
  while (next && typeof next.key !== 'string') next = next.parent;
  return next;
}

/** A list's items go by the list's key. */
export const keyOf = (site: Site | undefined): string => String(keyedAbove(site)?.key ?? '');

export function partOf(text: Text): ImagePart {
  let scalar = text;
  let offset = 0;
  for (; scalar.host; scalar = scalar.host) {
    offset += scalar.offset ?? 0;
    // Reading a string drops its indentation and escapes, so the text stands at this offset or later.
    offset = Math.max(offset, scalar.host.value.indexOf(text.value, offset));
  }
  return { text: text.value, path: pathOf(scalar), offset };
}
