import fs from 'node:fs';
import path from 'node:path';
import type { Tree } from '../model/tree.ts';
import { inside } from '../repo/paths.ts';
import { folderTree } from '../repo/trees.ts';
import type { SourceContext } from './sources.ts';

/** A path that `sources` leads to. One in the repository is read through the tree, so that the base has its own. */
export function locateFolder(folder: string, context: SourceContext): { tree: Tree; path: string } {
  const inTree = inside('.', folder);
  if (inTree !== undefined) return { tree: context.tree, path: inTree };
  const absolute = path.resolve(context.repository.root, folder);
  if (fs.statSync(absolute, { throwIfNoEntry: false })?.isDirectory()) return { tree: folderTree(absolute), path: '.' };
  const parent = path.dirname(absolute);
  if (!fs.existsSync(parent)) throw new Error(`"sources" leads to ${parent}, which does not exist`);
  return { tree: folderTree(parent), path: path.basename(absolute) };
}

/** A folder of `tree` as a tree of its own. */
export function subtree(tree: Tree, root: string): Tree {
  if (root === '.') return tree;
  const full = (name: string) => path.posix.join(root, name);
  return {
    foreign: true,
    isFile: (name) => tree.isFile(full(name)),
    isDir: (name) => tree.isDir(full(name)),
    filesBelow: (dir) => tree.filesBelow(full(dir)).map((file) => file.slice(root.length + 1)),
    children: (dir) => tree.children(full(dir)),
    realPath(name) {
      const real = path.posix.relative(tree.realPath(root), tree.realPath(full(name)));
      return inside('.', real) ?? name;
    },
    bytes: (file) => tree.bytes(full(file)),
    text: (file) => tree.text(full(file)),
    onDisk: (name) => tree.onDisk(full(name)),
  };
}
