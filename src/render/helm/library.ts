import type { Tree } from '../../model/tree.ts';
import { manifestWith } from './manifest.ts';

export const isLibraryChart = (tree: Tree, dir: string): boolean =>
  manifestWith(tree, dir, 'library')?.library === true;
