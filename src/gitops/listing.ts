import path from 'node:path';
import type { Tree } from '../model/tree.ts';
import { dirOf } from '../repo/paths.ts';
import type { Origin } from './origin.ts';

/** The files below `dir`, named from it. */
export const namesBelow = (tree: Tree, dir: string): string[] =>
  tree.filesBelow(dir).map((file) => (dir === '.' ? file : file.slice(dir.length + 1)));

/** Every folder of a source, named from its root. */
export function foldersIn({ tree, root }: Origin): string[] {
  const folders = new Set<string>();
  for (const file of namesBelow(tree, root)) {
    for (let dir = dirOf(file); dir !== '.' && !folders.has(dir); dir = dirOf(dir)) folders.add(dir);
  }
  return [...folders].toSorted();
}

/** The folders of a pattern before its first wildcard or capture. */
export function fixedPart(pattern: string): string {
  const steps = pattern.split('/');
  const wild = steps.findIndex((step) => /[*?[{]/.test(step));
  return path.posix.join('.', ...(wild < 0 ? steps : steps.slice(0, wild))).replace(/\/$/, '');
}
