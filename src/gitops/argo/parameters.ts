import { below, type Locator, type Path } from '../../model/place.ts';
import { isMapping, type Mapping, valueAt } from '../../model/resource.ts';
import type { Variable } from '../../model/target.ts';
import { mergePatch } from '../data.ts';
import { holdsVersion } from '../stand-ins.ts';

/** What a generator gives for one Application. */
export interface Parameters {
  values: Mapping;
  /** Where a value is written, if a person wrote it. */
  origin(path: Path): Locator | undefined;
  /** The files and folders that it was made from. */
  reads: string[];
}

/** Nested values under dotted names, as selectors and templates without `goTemplate` know them. */
export function flatten(node: unknown, path: Path = []): [name: string, value: string, path: Path][] {
  if (Array.isArray(node)) return node.flatMap((item: unknown, index) => flatten(item, [...path, index]));
  if (isMapping(node)) return Object.entries(node).flatMap(([key, item]) => flatten(item, [...path, key]));
  return [[path.join('.'), String(node ?? ''), path]];
}

export const flatValues = ({ values }: Parameters): Map<string, string> =>
  new Map(flatten(values).map(([name, value]) => [name, value]));

export const numbersIn = ({ values, origin }: Parameters): Variable[] =>
  flatten(values).flatMap(([, value, path]) => {
    const at = holdsVersion(path) && typeof valueAt(values, path) === 'number' && origin(path);
    return at ? { value, at } : [];
  });

export function writtenAt(values: Mapping, at: Locator, reads: string[] = []): Parameters {
  const origin = (path: Path): Locator | undefined =>
    valueAt(values, path) === undefined ? undefined : below(at, path);
  return { values, origin, reads };
}

export const computed = (values: Mapping, reads: string[] = []): Parameters => ({
  values,
  origin: () => undefined,
  reads,
});

export const overlaid = (lower: Parameters, upper: Parameters): Parameters => ({
  values: mergePatch(lower.values, upper.values) as Mapping,
  origin: (path) => (valueAt(upper.values, path) === undefined ? lower : upper).origin(path),
  reads: [...lower.reads, ...upper.reads],
});
