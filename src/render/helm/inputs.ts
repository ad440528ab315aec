import type { Inputs } from '../../model/render.ts';
import type { ChartSpec } from '../../model/target.ts';
import type { Tree } from '../../model/tree.ts';
import { childOf, inside } from '../../repo/paths.ts';
import { LOCAL, manifestWith } from './manifest.ts';

/** The chart's folder, and those of its `file://` dependencies at any depth. */
function localCharts(tree: Tree, root: string): { folders: string[]; remote: boolean } {
  const folders = new Set([root]);
  let remote = false;
  for (const dir of folders) {
    for (const { repository } of manifestWith(tree, dir, 'repository')?.dependencies ?? []) {
      const local = repository.startsWith(LOCAL) ? inside(dir, repository.slice(LOCAL.length)) : undefined;
      if (local !== undefined) folders.add(local);
      else remote ||= repository !== '';
    }
    for (const vendored of vendoredFolders(tree, childOf(dir, 'charts'))) folders.add(vendored);
  }
  return { folders: [...folders], remote };
}

function vendoredFolders(tree: Tree, dir: string): string[] {
  // Links can make a folder its own subchart.
  const tooDeep = dir.split('/charts/').length > 8;
  try {
    const paths = tooDeep || !tree.isDir(dir) ? [] : tree.children(dir).map((name) => childOf(dir, name));
    return paths.filter((path) => tree.isDir(path));
  } catch {
    return [];
  }
}

export function chartInputs(spec: ChartSpec, tree: Tree): Inputs {
  const files = spec.values.filter((layer) => 'file' in layer);
  const own = files.filter((layer) => !layer.checkout).map((layer) => layer.file);
  const { folders, remote } =
    typeof spec.chart === 'string' && !spec.checkout ? localCharts(tree, spec.chart) : { folders: [], remote: true };
  return { reads: [...folders, ...own], claims: folders, remote: remote || own.length < files.length };
}
