import { inside } from '../repo/paths.ts';
import type { Field } from './field.ts';
import { type Origin, readsIn } from './origin.ts';

/** The components that `holder` adds to the kustomization in `dir`, and the absent ones that would count if added. */
export function componentsIn(holder: Field, folder: Omit<Origin, 'root'> & { dir: string }) {
  const listed = holder
    .get('components')
    .list()
    .map((item) => item.required());
  const optional = holder.get('ignoreMissingComponents').flag();
  const paths = listed.map((component) => inside(folder.dir, component));
  const absent = paths.filter((dir): dir is string => optional && dir !== undefined && !folder.tree.isDir(dir));
  return {
    components: listed.filter((_, index) => !absent.some((dir) => dir === paths[index])),
    reads: readsIn(folder, absent),
  };
}
