import { posix } from 'node:path';

/** `relative` as seen from `dir`, named from the root. Undefined if it is absolute or leaves the root. */
export function inside(dir: string, relative: string): string | undefined {
  if (/^(\/|[a-zA-Z]:[\\/])/.test(relative)) return undefined;
  const joined = posix.join(dir, relative).replace(/\/$/, '');
  return joined === '..' || joined.startsWith('../') ? undefined : joined;
}

/** A folder is within itself. */
export const isWithin = (path: string, dir: string): boolean =>
  dir === '.' || (path.startsWith(dir) && (path.length === dir.length || path[dir.length] === '/'));

export function dirOf(path: string): string {
  const slash = path.lastIndexOf('/');
  return slash === -1 ? '.' : path.slice(0, slash);
}

export const nameOf = (path: string): string => path.slice(path.lastIndexOf('/') + 1);

export const childOf = (dir: string, name: string): string => (dir === '.' ? name : `${dir}/${name}`);

/** The path itself, then each folder above it, the root last. */
export function lineageOf(path: string): string[] {
  const lineage = [path];
  while (path !== '.') lineage.push((path = dirOf(path)));
  return lineage;
}
