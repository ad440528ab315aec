import { minimatch } from 'minimatch';
import { below, type Locator, pinned } from '../model/place.ts';
import type { ChartSpec, Declaration, Spec, Target, ValuesLayer } from '../model/target.ts';
import type { Tree } from '../model/tree.ts';
import type { Policies } from '../policy/in-force.ts';
import { matchesPath } from '../policy/match.ts';
import type { Policy } from '../policy/policy.ts';
import type { PolicyTarget } from '../policy/schema.ts';
import { MANIFEST_FILE } from '../render/manifest-file.ts';
import { dirOf, inside, nameOf } from '../repo/paths.ts';
import { uniqueBy } from '../system/collections.ts';
import { RenderError } from '../system/errors.ts';
import { targetOf } from './target.ts';

type ChartEntry = Extract<PolicyTarget, { chart: string }>;

function pathOf(written: string): string {
  const path = inside('.', written);
  if (path === undefined) throw new RenderError(`${written} is outside the repository.`);
  return path;
}

function chartOf({ chart, repo, version }: ChartEntry): ChartSpec['chart'] {
  if (repo !== undefined) return { repo, name: chart, version };
  return chart.startsWith('oci://') ? { repo: dirOf(chart), name: nameOf(chart), version } : pathOf(chart);
}

function chartSpec(entry: ChartEntry, at: Locator): ChartSpec {
  const { release, namespace, kubeVersion, apiVersions } = entry;
  const files = (entry.values ?? []).map((file): ValuesLayer => ({ file: pathOf(file) }));
  const assignments = Object.entries(entry.set ?? {}).map(([set, value]): ValuesLayer => {
    const text = String(value);
    const escaped = /^\{.*\}$/.test(text) ? text : text.replace(/[\\,]/g, '\\$&');
    return { set, value: escaped, as: 'typed', at: pinned(at, ['set', set]) };
  });
  const values = [...files, ...assignments];
  return { kind: 'chart', chart: chartOf(entry), values, release, namespace, kubeVersion, apiVersions };
}

function manifestsSpec(written: string, tree: Tree): Spec {
  const pattern = pathOf(written);
  if (tree.isFile(pattern)) return { kind: 'manifests', files: [pattern] };
  const steps = pattern.split('/');
  const fixed = steps.findIndex((step) => new minimatch.Minimatch(step, { magicalBraces: true }).hasMagic());
  const dir = fixed === -1 || tree.isDir(pattern) ? pattern : steps.slice(0, fixed).join('/') || '.';
  const files = tree.filesBelow(dir).filter((file) => MANIFEST_FILE.test(file) && matchesPath(file, pattern));
  if (files.length === 0) throw new RenderError(`No YAML or JSON file matches ${written}.`);
  return { kind: 'manifests', files, discovered: true };
}

function specOf(entry: PolicyTarget, at: Locator, tree: Tree): Spec {
  try {
    if ('chart' in entry) return chartSpec(entry, at);
    if ('manifests' in entry) return manifestsSpec(entry.manifests, tree);
    if ('helmfile' in entry) return { kind: 'helmfile', file: pathOf(entry.helmfile), environment: entry.environment };
    const dir = pathOf(entry.kustomize.replace(/(^|\/)kustomization\.ya?ml$/, ''));
    return { kind: 'kustomize', dir, unrestricted: entry.unrestricted };
  } catch (error) {
    if (!(error instanceof RenderError)) throw error;
    return { kind: 'unknown', reason: error.message };
  }
}

const writtenPath = (entry: PolicyTarget): string =>
  'chart' in entry
    ? entry.chart
    : 'manifests' in entry
      ? entry.manifests
      : 'helmfile' in entry
        ? entry.helmfile
        : entry.kustomize;

function declarationOf(entry: PolicyTarget, at: Locator, tree: Tree, variant: string | undefined): Declaration {
  const details = [
    ...('chart' in entry ? [entry.release, ...(entry.values ?? [])] : []),
    'helmfile' in entry && entry.environment,
    variant,
  ].filter(Boolean);
  const name = writtenPath(entry) + (details.length > 0 ? ` (${details.join(', ')})` : '');
  return { name, spec: specOf(entry, at, tree), at };
}

function targetsIn(policy: Policy, variant: string | undefined, tree: Tree): Target[] {
  const prefix = variant === undefined ? [] : ['variants', variant];
  const { targets } = variant === undefined ? policy : policy.variants[variant]!;
  return targets.map((entry, index) =>
    targetOf(declarationOf(entry, below(policy.locate, [...prefix, 'targets', index]), tree, variant), { variant }),
  );
}

const stillExists = ({ spec, dir }: Target, tree: Tree): boolean =>
  spec.kind !== 'unknown' &&
  tree.isDir(dir) &&
  (spec.kind !== 'chart' || spec.values.every((layer) => !('file' in layer) || tree.isFile(layer.file)));

const valuesFiles = ({ spec }: Target): string[] =>
  spec.kind === 'chart' ? spec.values.flatMap((layer) => ('file' in layer ? layer.file : [])) : [];

/**
 * What the policy names. To leave a variant escapes its lists, and to drop a values file while editing it hides the edit,
 * so both count only once merged.
 */
export function declaredTargets([own, ...others]: Policies, tree: Tree): Target[] {
  const allIn = (policy: Policy) =>
    [undefined, ...Object.keys(policy.variants)].flatMap((name) => targetsIn(policy, name, tree));
  const named = allIn(own);
  const stillRead = new Set(named.flatMap(valuesFiles));
  const leavesVariant = (old: Target) =>
    old.variant !== undefined && !named.some(({ variant, dir }) => variant === old.variant && dir === old.dir);
  const hidesEdit = (old: Target, before: Tree) =>
    valuesFiles(old).some(
      (file) => !stillRead.has(file) && before.isFile(file) && before.text(file) !== tree.text(file),
    );
  const left = others.flatMap((policy) =>
    allIn(policy).filter((old) => stillExists(old, tree) && (leavesVariant(old) || hidesEdit(old, policy.tree()))),
  );
  return uniqueBy([...named, ...left], ({ key }) => key);
}
