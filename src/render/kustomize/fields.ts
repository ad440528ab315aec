import { below, type Locator, type Path } from '../../model/place.ts';
import { isMapping, listAt, type Mapping, valueAt } from '../../model/resource.ts';
import { compareText } from '../../system/collections.ts';

/** Data as a person wrote it, and the way from a path in it to their file. */
export interface Written<T = Mapping> {
  data: T;
  locate: Locator;
}

/** The fields of kustomizations and built-in plugins that imagegate reads. */
const FIELDS = `
  additionalValuesFiles annotationSelector apiVersion apiVersions bases behavior chartHome chartName chartRepoUrl chartVersion components
  configMapGenerator configurations crds delimiter digest env envs fieldPath fieldPaths fieldref files generators
  helmChartInflationGenerator helmCharts helmGlobals images imageTag imageTags includeCRDs index jsonOp kind kubeVersion
  labelSelector literals metadata name namePrefix namespace nameSuffix nameTemplate newName newTag objref openapi options patch patches
  patchesJson6902 patchesStrategicMerge path paths reject releaseName releaseNamespace replacements repo resources
  secretGenerator select skipHooks skipTests source sourceValue tagSuffix target targetFilePath targets transformers
  validators values valuesFile valuesInline valuesLocal valuesMerge vars version`;
const FREE_FORM = new Set(['valuesInline', 'valuesLocal']);

/** Go's folding, under which the long s and the Kelvin sign equal `s` and `k`. */
const fold = (key: string): string => key.toUpperCase().toLowerCase();
const BY_FOLD = new Map(FIELDS.split(/\s+/).map((field) => [fold(field), field]));

/** Respells field names, which Kustomize reads in any case. Of two spellings it takes the one that sorts last. */
export function canonical(node: unknown): unknown {
  if (Array.isArray(node)) return node.map(canonical);
  if (!isMapping(node)) return node;
  const fields = Object.keys(node)
    .toSorted(compareText)
    .map((key) => {
      const field = BY_FOLD.get(fold(key));
      if (field === undefined) return [key, node[key]];
      return [field, FREE_FORM.has(field) ? node[key] : canonical(node[key])];
    });
  return Object.fromEntries(fields);
}

function spelledAsIn(node: unknown, [step, ...rest]: Path): Path {
  if (step === undefined) return [];
  const keys = isMapping(node) && typeof step === 'string' && !Object.hasOwn(node, step) ? Object.keys(node) : [];
  const spelled = keys.find((key) => BY_FOLD.get(fold(key)) === step) ?? step;
  return [spelled, ...spelledAsIn(valueAt(node, [spelled]), rest)];
}

export const withCanonicalFields = ({ data, locate }: Written): Written => ({
  data: canonical(data) as Mapping,
  locate: (path, within) => locate(spelledAsIn(data, path), within),
});

/** The paths that a pattern such as `patches.*.path` leads to. A `*` stands for every item of a list. */
export function pathsMatching(root: unknown, pattern: string): Path[] {
  let paths: Path[] = [[]];
  for (const step of pattern.split('.')) {
    paths = paths.flatMap((path): Path[] =>
      step === '*' ? listAt(root, ...path).map((_, index) => [...path, index]) : [[...path, step]],
    );
  }
  return paths.filter((path) => (valueAt(root, path) ?? undefined) !== undefined);
}

/** The mappings that a pattern leads to, each with its own locator. */
export const mappingsIn = ({ data, locate }: Written<unknown>, pattern: string): Written[] =>
  pathsMatching(data, pattern).flatMap((prefix) => {
    const node = valueAt(data, prefix);
    return isMapping(node) ? [{ data: node, locate: below(locate, prefix) }] : [];
  });

/** A copy with `value` at `path`. What lies off the path keeps its identity. */
export function withValue<T>(root: T, [step, ...rest]: Path, value: unknown): T {
  if (step === undefined) return value as T;
  const child = withValue(valueAt(root, [step]), rest, value);
  return (Array.isArray(root) ? root.with(Number(step), child) : { ...root, [step]: child }) as T;
}
