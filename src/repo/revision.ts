import { unique } from '../system/collections.ts';
import { unlessBroken } from '../system/broken.ts';
import { isWithin } from './paths.ts';
import { overlayStore, type Replacement } from './stores.ts';
import { StoreTree } from './trees.ts';

/** One state of the repository, as discovery sees it. */
export interface Revision {
  tree: StoreTree;
  /** The files that git tracks or would track, sorted. */
  files: string[];
  /** The paths that differ from the working tree, with the links that lead to them. */
  changed: string[];
  links: string[];
  /** A file that is judged in place of all that the repository deploys. */
  input?: string;
  /** The YAML, JSON and template files that hold one of these fixed strings. */
  mentioning(texts: string[]): Promise<string[]>;
}

export const SEARCHED_ENDINGS = ['.yaml', '.yml', '.json', '.tpl', '.gotmpl', '/Kustomization'];

/** `paths`, and the names that they also have through links. */
export function throughLinks(paths: string[], { tree, links }: Pick<Revision, 'tree' | 'links'>): string[] {
  const known = new Set(paths);
  const pending = new Map(links.map((link) => [link, tree.realPath(link)]));
  for (let fresh = paths; fresh.length > 0 && pending.size > 0;) {
    const found: string[] = [];
    for (const [link, target] of pending) {
      const reached = fresh.filter((path) => isWithin(path, target) && !isWithin(path, link));
      if (reached.length > 0) pending.delete(link);
      found.push(...reached.map((path) => (target === '.' ? `${link}/${path}` : link + path.slice(target.length))));
    }
    fresh = found.filter((path) => !known.has(path));
    for (const path of fresh) known.add(path);
  }
  return [...known];
}

export const mentions = (tree: StoreTree, file: string, texts: string[]): boolean =>
  SEARCHED_ENDINGS.some((end) => `/${file}`.endsWith(end)) &&
  unlessBroken(() => texts.some((text) => tree.text(file).includes(text))) === true;

/** The revision that differs from `head` by `replaced`. */
export function revise(head: Revision, replaced: Map<string, Replacement>): Revision {
  const tree = new StoreTree(overlayStore(head.tree.store, replaced), false);
  const present = [...replaced.keys()].filter((file) => replaced.get(file));
  const unchanged = (files: string[]) => files.filter((file) => !replaced.has(file));
  const links = [...unchanged(head.links), ...present.filter((file) => replaced.get(file)?.kind === 'link')];
  return {
    tree,
    links,
    files: [...unchanged(head.files), ...present].toSorted(),
    changed: unique([head, { tree, links }].flatMap((side) => throughLinks([...replaced.keys()], side))),
    mentioning: async (texts) => [
      ...unchanged(await head.mentioning(texts)),
      ...present.filter((file) => mentions(tree, file, texts)),
    ],
  };
}
