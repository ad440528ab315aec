import { type Chart, type Scope, scopesOf, textOf } from '../../../render/helm/chart.ts';
import { groupBy, unique, uniqueBy } from '../../../system/collections.ts';
import { dataFilesOf, templatesOf } from '../literals.ts';
import { type Flow, OPAQUE, TooComplex, UNKNOWN } from './flow.ts';
import { type Helper, sortHelpers, templatePath } from './helpers.ts';
import { parseTemplate } from './syntax.ts';
import { type Print, Walker } from './walker.ts';

/** What a release's templates could read under any settings. Plain data, so that it can be cached. */
export interface Reads {
  /** Paths that an expression leads to, even in a helper that another replaces. */
  named: string[][];
  /** Paths whose value decides something, as in a condition. */
  tested: string[][];
  /** Paths that are used with all below them. */
  whole: string[][];
  /** Each way in which one of `whole` is used. */
  prints: Print[];
  /** Paths that a template may change, or copy over others. */
  changed: string[][];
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

function walk(scopes: Scope[], inValues: string[], loaded: string[]): Reads {
  const charts = unique(scopes.map(({ chart }) => chart));
  const files = charts.flatMap((chart) =>
    templatesOf(chart).map((name) => ({ chart, name, ...parseTemplate(textOf(chart, name)) })),
  );
  const inData = charts.flatMap((chart) => dataFilesOf(chart).map((name) => textOf(chart, name)));
  const snippets = [...inValues, ...inData.filter((text) => text.includes('{{'))].map(parseTemplate);
  const filesOf = groupBy(files, ({ chart }) => chart);
  const { standing, replaced } = sortHelpers(
    scopes.flatMap(({ chart, prefix }) =>
      (filesOf.get(chart) ?? []).map(({ name, defines }) => ({ path: templatePath(prefix, name), defines })),
    ),
    loaded,
  );

  function walkWith(helpers: Helper[]): Walker {
    // Any chart may use any other's helpers.
    const named = [
      ...helpers,
      ...snippets.flatMap(({ defines }) => defines),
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
      for (const { name, body } of filesOf.get(scope.chart) ?? []) walker.enter(`${UNKNOWN}${name}`, body, context);
    }
    return walker;
  }

  const walker = walkWith(standing);
  const { named, words } = replaced.length === 0 ? walker : walkWith([...standing, ...replaced]);
  const prints = [...walker.prints.values(), ...scopes.flatMap(importedPaths).map((path) => ({ path, after: [] }))];
  return {
    named: [...named.values()],
    tested: [...walker.tested.values()],
    whole: uniqueBy(
      prints.map(({ path }) => path),
      String,
    ),
    prints,
    changed: [...walker.changed.values()],
    words: [...words],
    followed: true,
  };
}

/** `inValues` are the values that hold templates, and `loaded` the templates that Helm is known to load. */
export function surveyReads(chart: Chart, inValues: string[], loaded: string[] = []): Reads {
  try {
    return walk(scopesOf(chart), inValues, loaded);
  } catch (error) {
    if (!(error instanceof TooComplex || error instanceof RangeError)) throw error;
    const texts = scopesOf(chart).flatMap(({ chart: each }) =>
      [...templatesOf(each), ...dataFilesOf(each)].map((name) => textOf(each, name)),
    );
    const words = [...texts, ...inValues].flatMap((text) => text.match(/(?<=[."`])\w[\w-]*/g) ?? []);
    const whole = scopesOf(chart).map(({ prefix }) => prefix);
    return { named: [], tested: [], whole, prints: [], changed: whole, words: unique(words), followed: false };
  }
}
