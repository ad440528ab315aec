import type { Tree } from '../../model/tree.ts';
import { kustomizationIn } from '../../render/kustomize/file.ts';
import { dirOf, isWithin, lineageOf } from '../../repo/paths.ts';
import { unique } from '../../system/collections.ts';

/**
 * What Flux lists in the kustomization that it writes for a folder without one: each YAML file at any depth, and as a
 * whole each folder that has its own. Undefined when `dir` has a kustomization.
 */
export function generatedResources(tree: Tree, dir: string, isKept: (file: string) => boolean): string[] | undefined {
  const hasKustomization = (folder: string) => {
    const file = kustomizationIn(tree, folder);
    return file !== undefined && isKept(file);
  };
  const ownerOf = (file: string) =>
    lineageOf(dirOf(file)).findLast((folder) => isWithin(folder, dir) && hasKustomization(folder));

  if (hasKustomization(dir)) return undefined;
  const files = tree.filesBelow(dir).filter((file) => /(\.ya?ml|\/Kustomization)$/.test(file) && isKept(file));
  return unique(files.map((file) => ownerOf(file) ?? file));
}
