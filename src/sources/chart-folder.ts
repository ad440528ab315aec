import path from 'node:path';
import { valueAt } from '../model/resource.ts';
import type { RemoteChart } from '../model/target.ts';
import type { Tree } from '../model/tree.ts';
import { parseValue, YamlError } from '../yaml/parse.ts';
import { locateFolder } from './folder.ts';
import type { SourceContext } from './sources.ts';
import type { Admits } from './tag-filter.ts';
import { isExactVersion, requireVersion } from './versions.ts';

export interface FoundChart {
  tree: Tree;
  path: string;
  version: string;
}

function versionOfFolder(tree: Tree, dir: string, name: string): string | undefined {
  const file = path.posix.join(dir, 'Chart.yaml');
  if (!tree.isFile(file)) return undefined;
  try {
    const metadata = parseValue(tree.text(file));
    return valueAt(metadata, ['name']) === name ? String(valueAt(metadata, ['version'])) : undefined;
  } catch (error) {
    // Some other chart's fault must not fail this one.
    if (error instanceof YamlError) return undefined;
    throw error;
  }
}

/** `helm package` and `helm pull` name an archive NAME-VERSION.tgz. */
function versionOfArchive(file: string, name: string): string | undefined {
  const base = path.posix.basename(file);
  const version = base.slice(name.length + 1, -'.tgz'.length);
  return base === `${name}-${version}.tgz` && isExactVersion(version) ? version : undefined;
}

function chartsAt(tree: Tree, at: string, name: string): FoundChart[] {
  const entries = [at, path.posix.join(at, 'charts')]
    .filter((dir) => tree.isDir(dir))
    .flatMap((dir) => tree.children(dir).map((child) => path.posix.join(dir, child)));
  return [at, ...entries].flatMap((entry) => {
    const version = tree.isFile(entry) ? versionOfArchive(entry, name) : versionOfFolder(tree, entry, name);
    return version === undefined ? [] : [{ tree, path: entry, version }];
  });
}

/** Each folder can be the chart, or hold it, unpacked or not, directly or in `charts/`. */
export function chartInFolders(
  chart: RemoteChart,
  folders: string[],
  admits: Admits,
  context: SourceContext,
): FoundChart {
  const name = path.posix.basename(chart.name);
  const found = folders
    .map((folder) => locateFolder(folder, context))
    .flatMap((folder) => chartsAt(folder.tree, folder.path, name));
  const versions = found.map(({ version }) => version);
  const picked = requireVersion(
    versions.filter(admits),
    chart.version,
    `the folder ${folders.at(-1)}, which "sources" names,`,
  );
  return found[versions.indexOf(picked)] as FoundChart;
}
