import { below, type Path } from '../../model/place.ts';
import { isMapping, valueAt } from '../../model/resource.ts';
import { type Chart, type Scope, scopesOf } from '../../render/helm/chart.ts';
import { fileLayer, type Layer } from '../../render/helm/layers.ts';
import type { Release } from '../../render/helm/release.ts';
import { childOf } from '../../repo/paths.ts';
import { groupBy, remember } from '../../system/collections.ts';
import { RenderError } from '../../system/errors.ts';

export type Scalar = string | number | boolean | null;

/** One value as one layer gives it. */
export interface Setting {
  path: Path;
  value: Scalar;
  layer: Layer;
}

/**
 * Who set what, in a release and its subcharts. It only says where to put markers and which line to show:
 * what the values render to is always Helm's answer.
 */
export interface Values {
  /** Later ones win. The charts' defaults come first. */
  layers: Layer[];
  merged: unknown;
  /** The settings that no later layer replaces. */
  winners: Setting[];
  /** Every setting of a path, the strongest last. */
  at(path: Path): Setting[];
  winnerAt(path: Path): Setting | undefined;
}

export const pathKey = (path: Path): string => path.join('\0');

export const parentKey = (path: Path): string => pathKey(path.slice(0, -1));

export const isInList = (path: Path): boolean => path.some((step) => typeof step === 'number');

export const isBlank = (value: unknown): boolean => value === '' || value === null || value === undefined;

export function leavesOf(data: unknown, path: Path = []): { path: Path; value: Scalar }[] {
  if (Array.isArray(data)) return data.flatMap((item, index) => leavesOf(item, [...path, index]));
  if (isMapping(data)) return Object.entries(data).flatMap(([key, item]) => leavesOf(item, [...path, key]));
  return [{ path, value: data as Scalar }];
}

const settings = new WeakMap<Layer, Setting[]>();

export const settingsOf = (layer: Layer): Setting[] =>
  remember(settings, layer, () => leavesOf(layer.data, layer.prefix).map((leaf) => ({ ...leaf, layer })));

function merge(under: unknown, over: unknown): unknown {
  if (!isMapping(under) || !isMapping(over)) return over;
  const merged = Object.entries(over).map(([key, value]) => [key, merge(valueAt(under, [key]), value)]);
  return { ...under, ...Object.fromEntries(merged) };
}

/** A copy of `root` with `value` merged in at `path`. */
export function withValue(root: unknown, [step, ...rest]: Path, value: unknown): unknown {
  if (step === undefined) return merge(root, value);
  const child = withValue(valueAt(root, [step]), rest, value);
  if (typeof step === 'string') return { ...(isMapping(root) ? root : {}), [step]: child };
  return Object.assign(Array.isArray(root) ? [...root] : [], { [step]: child });
}

/** What one layer gives at a path of the release's values. */
export const valueIn = ({ prefix, data }: Layer, path: Path): unknown => valueAt(withValue({}, prefix, data), path);

export function withoutValue(root: unknown, [step, ...rest]: Path): unknown {
  if (!isMapping(root) || typeof step !== 'string' || !Object.hasOwn(root, step)) return root;
  const { [step]: child, ...others } = root;
  return rest.length === 0 ? others : { ...others, [step]: withoutValue(child, rest) };
}

export const mergeLayers = (layers: Layer[]): unknown =>
  layers.reduce<unknown>((merged, { prefix, data }) => withValue(merged, prefix, data), {});

function defaultsOf({ chart, prefix }: Scope): Layer[] {
  if (!chart.files.includes('values.yaml')) return [];
  try {
    return [{ ...fileLayer(chart.tree, childOf(chart.dir, 'values.yaml'), 'default'), prefix }];
  } catch (error) {
    // Helm has accepted the file, so the worst that can follow is a less exact line.
    if (error instanceof RenderError) return [];
    throw error;
  }
}

/** What `import-values` copies out of the `layers` so far. The user's values for the subchart are never copied. */
function importsOf({ chart, prefix }: Scope, layers: Layer[]): Layer[] {
  return chart.dependencies.flatMap(({ name, alias = name, imports }) =>
    imports.flatMap(({ child, parent }) =>
      layers.flatMap((layer) => {
        const from = [...prefix, alias, ...child];
        const data = valueIn(layer, from);
        const locate = layer.locate && below(layer.locate, from.slice(layer.prefix.length));
        return isMapping(data) ? [{ ...layer, prefix: [...prefix, ...parent], data, locate }] : [];
      }),
    ),
  );
}

const chartDefaults = new WeakMap<Chart, Layer[]>();

export function valuesOf(release: Release): Values {
  const defaults = remember(chartDefaults, release.chart, () =>
    scopesOf(release.chart).reduceRight<Layer[]>((layers, scope) => {
      const own = defaultsOf(scope);
      return [...layers, ...importsOf(scope, [...layers, ...own]), ...own];
    }, []),
  );
  const layers = [...defaults, ...release.layers];
  // `--set a[0]=x` changes a list that the user gave, but replaces one of the chart's.
  const merged = merge(mergeLayers(defaults), mergeLayers(release.layers));
  const byPath = groupBy(layers.flatMap(settingsOf), ({ path }) => pathKey(path));
  const at = (path: Path): Setting[] => byPath.get(pathKey(path)) ?? [];
  const wins = (setting: Setting | undefined): setting is Setting =>
    setting !== undefined && valueAt(merged, setting.path) === setting.value;
  const winners = [...byPath.values()].map((all) => all.at(-1)).filter(wins);
  return { layers, merged, winners, at, winnerAt: (path) => [at(path).at(-1)].find(wins) };
}

/** The ways in which a template prints a value. Helm reads numbers as floats, which Go prints as `2.024e+07`. */
export function printedForms(value: Scalar): string[] {
  if (typeof value !== 'number' || Math.abs(value) < 1e6) return [String(value ?? '')];
  return [value.toExponential().replace(/e\+(\d)$/, 'e+0$1'), String(value)];
}
