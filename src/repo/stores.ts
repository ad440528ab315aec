import fs from 'node:fs';
import path from 'node:path';
import { groupBy, remember } from '../system/collections.ts';
import { RenderError } from '../system/errors.ts';
import { LIMITS, showBytes } from '../system/limits.ts';
import { childOf, dirOf, lineageOf, nameOf } from './paths.ts';

export type Kind = 'file' | 'dir' | 'link';

/** Raw entries. No path given to a store leads through a link. */
export interface Store {
  entries(dir: string): ReadonlyMap<string, Kind>;
  /** A file's content, or a link's target. */
  read(file: string, kind: Kind): Buffer;
  /** Where the path is on disk, if all below it is the same there. */
  location(path: string): string | undefined;
}

/** What replaces a path: content, or nothing where it is absent. */
export type Replacement = { kind: 'file' | 'link'; read(): Buffer } | null;

export const EMPTY_STORE: Store = { entries: () => new Map(), read: () => Buffer.alloc(0), location: () => undefined };

export function diskStore(root: string): Store {
  const listings = new Map<string, Map<string, Kind>>();
  const list = (dir: string) => {
    const entries = new Map<string, Kind>();
    for (const entry of fs.readdirSync(path.join(root, dir), { withFileTypes: true })) {
      if (entry.name === '.git') continue;
      if (entry.isFile()) entries.set(entry.name, 'file');
      else if (entry.isDirectory()) entries.set(entry.name, 'dir');
      else if (entry.isSymbolicLink()) entries.set(entry.name, 'link');
    }
    return entries;
  };
  return {
    entries: (dir) => remember(listings, dir, () => list(dir)),
    location: (file) => path.join(root, file),
    read(file, kind) {
      const absolute = path.join(root, file);
      if (kind === 'link') return fs.readlinkSync(absolute, 'buffer');
      if (fs.statSync(absolute).size <= LIMITS.fileBytes) return fs.readFileSync(absolute);
      throw new RenderError(`${file} is larger than ${showBytes(LIMITS.fileBytes)}`, { file, line: 1, column: 1 });
    },
  };
}

/** `below` with some paths replaced. Its cost follows their number, not the size of `below`. */
export function overlayStore(below: Store, replaced: ReadonlyMap<string, Replacement>): Store {
  const affected = new Set([...replaced.keys()].flatMap(lineageOf));
  const affectedIn = groupBy(
    [...affected].filter((file) => file !== '.'),
    dirOf,
  );
  const listings = new Map<string, Map<string, Kind>>();
  const isDirBelow = (dir: string): boolean =>
    dir === '.' ||
    (!replaced.has(dir) && isDirBelow(dirOf(dir)) && below.entries(dirOf(dir)).get(nameOf(dir)) === 'dir');

  function list(dir: string): Map<string, Kind> {
    const listing = new Map(isDirBelow(dir) ? below.entries(dir) : []);
    for (const child of affectedIn.get(dir) ?? []) {
      const name = nameOf(child);
      const kind = replaced.get(child)?.kind ?? (entries(childOf(dir, name)).size > 0 ? 'dir' : undefined);
      if (kind) listing.set(name, kind);
      else listing.delete(name);
    }
    return listing;
  }
  const entries = (dir: string) => (affected.has(dir) ? remember(listings, dir, () => list(dir)) : below.entries(dir));
  return {
    entries,
    read: (file, kind) => replaced.get(file)?.read() ?? below.read(file, kind),
    location: (file) => (affected.has(file) ? undefined : below.location(file)),
  };
}

export const replacedBy = (files: Map<string, Buffer>): Map<string, Replacement> =>
  new Map([...files].map(([file, bytes]) => [file, { kind: 'file', read: () => bytes }]));
