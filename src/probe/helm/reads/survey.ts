import { type Chart, type Scope, scopesOf, textOf } from '../../../render/helm/chart.ts';
import { groupBy, unique } from '../../../system/collections.ts';
import { dataFilesOf, templatesOf } from '../literals.ts';
import { type Flow, OPAQUE, TooComplex, UNKNOWN } from './flow.ts';
import { parseTemplate } from './syntax.ts';
import { Walker } from './walker.ts';

/** What a release's templates could read under any settings. Plain data, so that it can be cached. */
export interface Reads {
  /** Paths that an expression leads to. */
  named: string[][];
  /** Paths that are used with all below them. */
  whole: string[][];
  /** Every field name and string in the templates. */
  words: string[];
  /** False for a chart that is too complex to follow: it may read any key that `words` can spell. */
  followed: boolean;
}

const BUILT_IN = ['Release', 'Chart', 'Files', 'Capabilities', 'Template'];

function contextOf({ chart, prefix }: Scope): Flow {
  const subcharts = chart.subcharts.map(
    ({ key, chart: sub }) => [key, contextOf({ chart: sub, prefix: [...prefix, key] })] as const,
  );
  const fields = new Map<string, Flow>([
    ...BUILT_IN.map((name) => [name, OPAQUE] as const),
    ['Values', [{ path: prefix }]],
    ['Subcharts', [{ fields: new Map(subcharts) }]],
  ]);
  return [{ fields }];
}

const importedPaths = ({ chart, prefix }: Scope): string[][] =>
  chart.dependencies.flatMap(({ alias, name, imports }) =>
    imports.map(({ child }) => [...prefix, alias ?? name, ...child]),
  );

function walk(scopes: Scope[], inValues: string[]): Reads {
  const charts = unique(scopes.map(({ chart }) => chart));
  const files = charts.flatMap((chart) =>
    templatesOf(chart).map((name) => ({ chart, name, ...parseTemplate(textOf(chart, name)) })),
  );
  const inData = charts.flatMap((chart) => dataFilesOf(chart).map((name) => textOf(chart, name)));
  const snippets = [...inValues, ...inData.filter((text) => text.includes('{{'))].map(parseTemplate);
  // Any chart may use any other's helpers, and of two with one name either may win.
  const named = [
    ...[...files, ...snippets].flatMap(({ defines }) => defines),
    ...files.map(({ chart, name, body }) => [`${chart.name}/${name}`, body] as const),
  ];
  const defines = [...groupBy(named, ([name]) => name)].map(
    ([name, all]) => [name, all.flatMap(([, body]) => body)] as const,
  );
  const walker = new Walker(
    new Map(defines),
    snippets.flatMap(({ body }) => body),
  );

  for (const scope of scopes) {
    walker.values = [{ path: scope.prefix }];
    const context = contextOf(scope);
    for (const { chart, name, body } of files)
      if (chart === scope.chart) walker.enter(`${UNKNOWN}${name}`, body, context);
  }
  return {
    named: [...walker.named.values()],
    whole: [...walker.whole.values(), ...scopes.flatMap(importedPaths)],
    words: [...walker.words],
    followed: true,
  };
}

/** `inValues` are the values that hold templates. */
export function surveyReads(chart: Chart, inValues: string[]): Reads {
  try {
    return walk(scopesOf(chart), inValues);
  } catch (error) {
    if (!(error instanceof TooComplex || error instanceof RangeError)) throw error;
    const texts = scopesOf(chart).flatMap(({ chart: each }) =>
      [...templatesOf(each), ...dataFilesOf(each)].map((name) => textOf(each, name)),
    );
    const words = [...texts, ...inValues].flatMap((text) => text.match(/(?<=[."`])\w[\w-]*/g) ?? []);
    return { named: [], whole: scopesOf(chart).map(({ prefix }) => prefix), words: unique(words), followed: false };
  }
}
