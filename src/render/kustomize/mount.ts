import path from 'node:path';
import type { Locator } from '../../model/place.ts';
import type { Checkout, KustomizeSpec } from '../../model/target.ts';
import type { Tree } from '../../model/tree.ts';
import { isWithin } from '../../repo/paths.ts';
import { hashOf } from '../../system/hash.ts';
import { fileLocator } from '../../yaml/locate.ts';

/** A tree as one build sees it. */
export interface Mount {
  tree: Tree;
  checkout?: Checkout;
  copies?: KustomizeSpec['copies'];
  /** The user's reference to a foreign tree, which stands for every place in it. */
  standIn?: Locator;
}

/** A folder that holds a kustomization, from which its paths start. */
export interface Site {
  mount: Mount;
  dir: string;
}

/** The paths of the tree that could supply `file`, the winning one first. */
export function suppliers({ copies }: Mount, file: string): string[] {
  if (!copies) return [file];
  return copies
    .filter(({ to }) => isWithin(file, to))
    .map(({ from, to }) => path.posix.join(from, path.posix.relative(to, file)))
    .toReversed();
}

/** The file of the tree that a person would edit: links and copies are followed. */
export function fileIn(mount: Mount, file: string): string | undefined {
  const found = suppliers(mount, file).find((supplier) => mount.tree.isFile(supplier));
  return found && mount.tree.realPath(found);
}

/** The paths in a linked folder start from where it really is. */
export const siteAt = (mount: Mount, dir: string): Site => ({
  mount,
  dir: mount.copies ? dir : mount.tree.realPath(dir),
});

export const folderIn = (mount: Mount, dir: string): string | undefined =>
  suppliers(mount, dir).find((supplier) => mount.tree.isDir(supplier));

/** Where a path of the mount lies in the build's scratch folder. */
export const stagedPath = ({ checkout }: Mount, file: string): string =>
  path.posix.join(checkout ? `tree-${hashOf(checkout).slice(0, 12)}` : 'tree', file);

/** Every path leads to the reference itself, where no edit is safe. */
export const standingIn =
  (reference: Locator): Locator =>
  async () => {
    const { file, line, column } = await reference([]);
    return { file, line, column, exact: false };
  };

export const locatorIn = ({ tree, standIn }: Mount, file: string, document = 0): Locator =>
  standIn ?? fileLocator(tree, file, document);

/** `reference` leads to the line of the user's that brings the tree in. */
export const mountOf = (tree: Tree, checkout: Checkout | undefined, reference: Locator | undefined): Mount => ({
  tree,
  checkout,
  standIn: tree.foreign && reference ? standingIn(reference) : undefined,
});
