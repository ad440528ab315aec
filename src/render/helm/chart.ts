import type { Place } from '../../model/place.ts';
import type { Tree } from '../../model/tree.ts';
import { childOf } from '../../repo/paths.ts';
import { unique } from '../../system/collections.ts';
import { hashOf, hashOfFiles } from '../../system/hash.ts';
import type { Manifest } from './manifest.ts';

/** A chart with every dependency in place, wherever each was found. */
export interface Chart extends Manifest {
  tree: Tree;
  dir: string;
  /** Named from `dir`, without the subcharts'. */
  files: string[];
  subcharts: Subchart[];
  /** Whether Helm finds just these subcharts, at every depth, in the chart's own `charts/`. */
  complete: boolean;
  archive?: Buffer;
  /** Helm reads a folder in `charts/` whole, whatever that folder's `.helmignore` says. */
  vendored?: boolean;
  /** Came from a chart repository. */
  fetched?: boolean;
  /** Stands in for a dependency that could not be had, and fails the render if it is switched on. */
  missing?: { reason: string; place?: Place };
}

export interface Subchart {
  /** Its alias or name: the key under which it takes values. */
  key: string;
  chart: Chart;
}

/** A chart as one release uses it. */
export interface Scope {
  chart: Chart;
  /** Where its values lie among the release's. */
  prefix: string[];
}

export const bytesOf = (chart: Chart, name: string): Buffer => chart.tree.bytes(childOf(chart.dir, name));

export const textOf = (chart: Chart, name: string): string => chart.tree.text(childOf(chart.dir, name));

export const crdFilesOf = (chart: Chart): string[] => chart.files.filter((name) => name.startsWith('crds/'));

export const distinctSubcharts = (chart: Chart): Chart[] => unique(chart.subcharts.map((sub) => sub.chart));

/** The chart and all below it, parents first. */
export const scopesOf = (chart: Chart, prefix: string[] = []): Scope[] => [
  { chart, prefix },
  ...chart.subcharts.flatMap((sub) => scopesOf(sub.chart, [...prefix, sub.key])),
];

/** The deepest chart whose values hold `path`. */
export function scopeAt(root: Chart, path: readonly unknown[]): Scope {
  const sub = root.subcharts.find(({ key }) => key === path[0]);
  if (!sub) return { chart: root, prefix: [] };
  const { chart, prefix } = scopeAt(sub.chart, path.slice(1));
  return { chart, prefix: [sub.key, ...prefix] };
}

/** The file behind a template's name as Helm prints it: `app/charts/alias/templates/pod.yaml`. */
export function templateNamed(root: Chart, source: string): (Scope & { name: string }) | undefined {
  const steps = source.split('/').slice(1);
  const keys: string[] = [];
  while (steps[0] === 'charts' && steps.length > 2) keys.push(...steps.splice(0, 2).slice(1));
  const scope = scopeAt(root, keys);
  const name = steps.join('/');
  return scope.prefix.length === keys.length && scope.chart.files.includes(name) ? { ...scope, name } : undefined;
}

const digests = new WeakMap<Chart, string>();

export function digestOf(chart: Chart): string {
  const known = digests.get(chart);
  if (known !== undefined) return known;
  const own = hashOfFiles(
    chart.archive ? [['', chart.archive]] : chart.files.map((name) => [name, bytesOf(chart, name)]),
  );
  const digest = hashOf([
    own,
    chart.files.length,
    chart.vendored,
    chart.complete,
    distinctSubcharts(chart).map(digestOf),
  ]);
  digests.set(chart, digest);
  return digest;
}
