import { stringAt } from '../../model/resource.ts';
import type { Tree } from '../../model/tree.ts';
import { childOf } from '../../repo/paths.ts';
import { parseIn } from '../../yaml/parse.ts';
import { unlessBroken } from '../../system/broken.ts';
import { canonical } from './fields.ts';

const FILE_NAMES = ['kustomization.yaml', 'kustomization.yml', 'Kustomization'];

/** Every name that a folder's kustomization could have, the usual one first. */
export const kustomizationNames = (dir: string): string[] => FILE_NAMES.map((name) => childOf(dir, name));

const FLUX_OBJECT = /^apiVersion: *["']?kustomize\.toolkit\.fluxcd\.io\//m;

/** Flux has a kind of the same name, which people save under the same file name. That is a manifest. */
export const kustomizationIn = (tree: Tree, dir: string): string | undefined =>
  kustomizationNames(dir).find((file) => tree.isFile(file) && !unlessBroken(() => FLUX_OBJECT.test(tree.text(file))));

/** A Component acts on its parent's resources, so it is never a root. */
export function isComponent(tree: Tree, dir: string): boolean {
  const file = kustomizationIn(tree, dir);
  if (file === undefined) return false;
  const kindOf = (text: string) => stringAt(canonical(parseIn(file, text)), 'kind');
  return unlessBroken(() => tree.text(file).includes('Component') && kindOf(tree.text(file)) === 'Component') ?? false;
}
