import type { Spot } from '../../model/place.ts';
import type { Scanned } from '../../model/render.ts';
import { type Chart, scopesOf, templateNamed, textOf } from '../../render/helm/chart.ts';
import { childOf } from '../../repo/paths.ts';
import { placeAt } from '../../yaml/locate.ts';

/** A place in one of a chart's own files. */
export interface Literal {
  chart: Chart;
  name: string;
  offset: number;
}

const NO_DATA = /^(?:(?:templates|crds|ci|tests)\/|(?:Chart|values)[^/]*$)|\.(?:md|gotmpl|png)$/;

export const templatesOf = (chart: Chart): string[] => chart.files.filter((name) => name.startsWith('templates/'));

/** The files that a template may read through `.Files`. */
export const dataFilesOf = (chart: Chart): string[] => chart.files.filter((name) => !NO_DATA.test(name));

export function spotOfLiteral({ chart, name, offset }: Literal): Spot | undefined {
  if (chart.tree.foreign) return undefined;
  return { ...placeAt(childOf(chart.dir, name), textOf(chart, name), offset), exact: true };
}

export const templateOf = (root: Chart, resource: Scanned) => templateNamed(root, resource.source ?? '');

/** Where `wanted` stands in a file as a word of its own, outside comment lines. */
export function occurrencesIn(chart: Chart, name: string, wanted: string): Literal[] {
  const text = textOf(chart, name);
  const found: Literal[] = [];
  for (let at = text.indexOf(wanted); at >= 0 && wanted !== ''; at = text.indexOf(wanted, at + wanted.length)) {
    const line =
      text
        .slice(Math.max(at - 500, 0), at)
        .split('\n')
        .at(-1) ?? '';
    const joinsBefore = /^\w/.test(wanted) && /[\w.-]$/.test(line) && !/%[sv]$/.test(line);
    const joinsAfter = /\w$/.test(wanted) && /^[\w.-]/.test(text.charAt(at + wanted.length));
    if (!joinsBefore && !joinsAfter && !/^\s*(?:#|\{\{-? *\/\*)/.test(line)) found.push({ chart, name, offset: at });
  }
  return found;
}

const lineOf = ({ chart, name, offset }: Literal): string => {
  const text = textOf(chart, name);
  return text.slice(text.lastIndexOf('\n', offset) + 1, offset);
};

/** Where text is written that a resource got from no value: in its template, else in a helper or data file. */
export function findLiteral(root: Chart, resource: Scanned, wanted: string): Literal[] {
  const own = templateOf(root, resource);
  const charts = [own?.chart ?? root, root].flatMap((chart) => scopesOf(chart).map((scope) => scope.chart));
  const shared = charts.flatMap((chart) =>
    [...templatesOf(chart).filter((name) => name.includes('/_')), ...dataFilesOf(chart)].map((name) => ({
      chart,
      name,
    })),
  );
  for (const { chart, name } of own ? [own, ...shared] : shared) {
    const found = occurrencesIn(chart, name, wanted);
    if (found.length > 0) return found;
  }
  return [];
}

/** Of several places with the same text, the ones that follow the word `image`, and not `name:`. */
export function likeliestForImage(found: Literal[]): Literal[] {
  const tests = [(line: string) => /image/i.test(line), (line: string) => !/\b(?:name|app): *["']?$/.test(line)];
  return tests.map((test) => found.filter((literal) => test(lineOf(literal)))).find((kept) => kept.length > 0) ?? [];
}
