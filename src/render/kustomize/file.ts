import { stringAt } from '../../model/resource.ts';
import type { Tree } from '../../model/tree.ts';
import { childOf } from '../../repo/paths.ts';
import { RenderError } from '../../system/errors.ts';
import { parseIn } from '../../yaml/parse.ts';
import { canonical } from './fields.ts';

const FILE_NAMES = ['kustomization.yaml', 'kustomization.yml', 'Kustomization'];

/** Every name that a folder's kustomization could have, the usual one first. */
export const kustomizationNames = (dir: string): string[] => FILE_NAMES.map((name) => childOf(dir, name));

export const kustomizationIn = (tree: Tree, dir: string): string | undefined =>
  kustomizationNames(dir).find((file) => tree.isFile(file));

/** A Component acts on its parent's resources, so it is never a root. An unreadable file is not taken for one. */
export function isComponent(tree: Tree, dir: string): boolean {
  const file = kustomizationIn(tree, dir);
  if (file === undefined) return false;
  try {
    const text = tree.text(file);
    return text.includes('Component') && stringAt(canonical(parseIn(file, text)), 'kind') === 'Component';
  } catch (error) {
    if (error instanceof RenderError) return false;
    throw error;
  }
}
