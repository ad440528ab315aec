import type { Tree } from '../model/tree.ts';
import { inside } from '../repo/paths.ts';
import type { Field } from './field.ts';

/** The components that `holder` adds to the kustomization in `dir`. */
export function componentsIn(holder: Field, tree: Tree, dir: string): string[] {
  const listed = holder.get('components').list((item) => item.required());
  if (!holder.get('ignoreMissingComponents').flag()) return listed;
  return listed.filter((component) => tree.isDir(inside(dir, component) ?? '.'));
}
