import type { Path } from '../../model/place.ts';
import { isMapping, mappingAt, stringAt, valueAt } from '../../model/resource.ts';
import { digestOf, type Scope, scopeAt, scopesOf } from '../../render/helm/chart.ts';
import { isSecret } from '../../render/helm/release.ts';
import { schemaOf } from '../../render/helm/schema.ts';
import { keptFiles } from '../../render/helm/stage.ts';
import { templateOf } from './literals.ts';
import type { Probe } from './probe.ts';
import { UNKNOWN } from './reads/flow.ts';
import { templatePath } from './reads/helpers.ts';
import { type Reads, surveyReads } from './reads/survey.ts';
import { pathKey, type Setting } from './values.ts';

/**
 * How a template could come to read a key. `named`: by its name. `within`: as part of a block that is used whole.
 * `anywhere`: only because a chart's values are passed around whole, or looked up by a computed name.
 */
type Reach = 'named' | 'within' | 'anywhere' | 'none';

export const startsWith = (path: Path, prefix: Path): boolean => prefix.every((step, index) => step === path[index]);

/** The charts that are evidently switched on: those that lead to an image, and their libraries. */
function scopesInUse({ release: { chart: root }, sightings }: Probe): Scope[] {
  const sources = sightings.map(({ resource }) => templateOf(root, resource)?.prefix ?? []);
  const isOn = (prefix: Path) => prefix.length === 0 || sources.some((source) => startsWith(source, prefix));
  return scopesOf(root).filter(({ chart, prefix }) => isOn(chart.library ? prefix.slice(0, -1) : prefix));
}

/** Only the files of helpers count, since Helm loads no others of a library. */
async function helperFilesOf({ chart, prefix }: Scope): Promise<string[]> {
  const names = (await keptFiles(chart)).filter((name) => /^templates\/(?:\w[^/]*\/)*_[^/]*$/.test(name));
  return names.map((name) => templatePath(prefix, name));
}

/** Releases of one chart share a survey, unless they differ in their subcharts or in the templates in their values. */
export function readsOf(probe: Probe): Promise<Reads> {
  const { release, values } = probe;
  const { chart, context } = release;
  const scopes = scopesInUse(probe);
  const texts = values()
    .winners.map(({ value }) => String(value))
    .filter((text) => text.includes('{{'));
  const survey = async () => surveyReads(chart, texts, (await Promise.all(scopes.map(helperFilesOf))).flat());
  const key = ['reads', digestOf(chart), texts, scopes.map(({ prefix }) => prefix)];
  return context.cached(key, survey, { secret: isSecret(release) });
}

/** A global value is also seen by every subchart below the chart that it is given to. */
function viewsOf(probe: Probe, path: Path): Path[] {
  const { prefix } = scopeAt(probe.release.chart, path);
  if (path[prefix.length] !== 'global') return [path];
  const below = scopesOf(probe.release.chart).filter((scope) => startsWith(scope.prefix, prefix));
  return below.map((scope) => [...scope.prefix, ...path.slice(prefix.length)]);
}

const agrees = (pattern: string[], path: Path): boolean =>
  path.every((step, index) => index >= pattern.length || pattern[index] === UNKNOWN || pattern[index] === String(step));

export function reachOf(probe: Probe, reads: Reads, path: Path): Reach {
  const found = viewsOf(probe, path).flatMap((view) => {
    const top = scopeAt(probe.release.chart, view).prefix.length;
    const patterns = [
      ...reads.named.filter(({ length }) => length > view.length),
      ...reads.tested.filter(({ length }) => length === view.length),
      ...reads.whole,
    ];
    return patterns
      .filter((pattern) => agrees(pattern, view))
      .map((pattern): Reach => {
        if ((pattern[top] ?? UNKNOWN) === UNKNOWN || pattern.slice(0, top).includes(UNKNOWN)) return 'anywhere';
        return (pattern[view.length - 1] ?? UNKNOWN) === UNKNOWN ? 'within' : 'named';
      });
  });
  return (['named', 'within', 'anywhere'] as const).find((reach) => found.includes(reach)) ?? 'none';
}

/** Whether the templates print `repository` only after `registry` and a slash, where none of its `rivals` can stand. */
export function alwaysFollows(probe: Probe, reads: Reads, repository: Path, registry: Path, rivals: Path[]): boolean {
  const covers = (patterns: string[][], paths: Path[]) =>
    paths.flatMap((path) => viewsOf(probe, path)).some((view) => patterns.some((pattern) => agrees(pattern, view)));
  const prints = reads.prints.filter(({ path }) => covers([path], [repository]));
  return (
    prints.length > 0 &&
    prints.every(({ after }) => after.some((path) => pathKey(path) === pathKey(registry)) && !covers(after, rivals)) &&
    !covers(reads.changed, [repository, registry, ...rivals])
  );
}

function inSchema(root: unknown, schema: unknown, path: Path, followed: Set<string>): boolean {
  const [step, ...rest] = path;
  if (!isMapping(schema) || step === undefined) return schema !== undefined && step === undefined;
  const reference = stringAt(schema, '$ref') ?? '';
  const isNew = reference.startsWith('#/') && !followed.has(`${reference} ${path.length}`);
  if (isNew) followed.add(`${reference} ${path.length}`);
  const same = [
    ...(isNew ? [valueAt(root, reference.split('/').slice(1))] : []),
    ...['allOf', 'anyOf', 'oneOf'].flatMap((key) => schema[key] ?? []),
  ];
  const free =
    rest.length > 0 ? [schema.additionalProperties, ...Object.values(mappingAt(schema, 'patternProperties'))] : [];
  const below = typeof step === 'number' ? [schema.items] : [valueAt(schema, ['properties', step]), ...free];
  return (
    below.some((child) => inSchema(root, child, rest, followed)) ||
    same.some((other) => inSchema(root, other, path, followed))
  );
}

/** Whether a chart's defaults or schema have the key. */
export function isDeclared(probe: Probe, { path, layer }: Setting): boolean {
  return viewsOf(probe, path).some((view) => {
    const { chart, prefix } = scopeAt(probe.release.chart, view);
    const schema = schemaOf(chart);
    const defaults = probe
      .values()
      .at(view)
      .filter((other) => other.layer.author === 'default');
    return (
      defaults.some((other) => other.layer !== layer) || inSchema(schema, schema, view.slice(prefix.length), new Set())
    );
  });
}

/** The outermost block around the key that has `enabled: false`. */
export const switchedOffBlock = (probe: Probe, path: Path): Path | undefined =>
  path
    .map((_, index) => path.slice(0, index))
    .find((block) => block.length > 0 && valueAt(probe.values().merged, [...block, 'enabled']) === false);
