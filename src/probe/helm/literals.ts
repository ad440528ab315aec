import type { Spot } from '../../model/place.ts';
import type { Scanned } from '../../model/render.ts';
import { type Chart, crdFilesOf, scopesOf, templateNamed, textOf } from '../../render/helm/chart.ts';
import { childOf } from '../../repo/paths.ts';
import { placeAt } from '../../yaml/locate.ts';

/** A place in one of a chart's own files. */
export interface Literal {
  chart: Chart;
  name: string;
  offset: number;
}

const LONGEST_LINE = 500;
const NO_DATA = /^(?:(?:templates|crds|ci|tests)\/|(?:Chart|values)[^/]*$)|\.(?:md|gotmpl|png)$/;

export const templatesOf = (chart: Chart): string[] => chart.files.filter((name) => name.startsWith('templates/'));

/** Whether the text of any template, of the chart or a subchart, passes the test. */
export const someTemplate = (root: Chart, test: (text: string) => boolean): boolean =>
  scopesOf(root).some(({ chart }) => templatesOf(chart).some((name) => test(textOf(chart, name))));

/** The files that a template may read through `.Files`. */
export const dataFilesOf = (chart: Chart): string[] => chart.files.filter((name) => !NO_DATA.test(name));

export function spotOfLiteral({ chart, name, offset }: Literal): Spot | undefined {
  if (chart.tree.foreign) return undefined;
  return { ...placeAt(childOf(chart.dir, name), textOf(chart, name), offset), exact: true };
}

export const templateOf = (root: Chart, resource: Scanned) => templateNamed(root, resource.source ?? '');

export function lineBefore({ chart, name, offset }: Literal): string {
  const before = textOf(chart, name).slice(Math.max(offset - LONGEST_LINE, 0), offset);
  return before.slice(before.lastIndexOf('\n') + 1);
}

/** Where `wanted` stands in a file as a word of its own, outside comment lines. */
export function occurrencesIn(chart: Chart, name: string, wanted: string): Literal[] {
  const text = textOf(chart, name);
  const found: Literal[] = [];
  for (let at = text.indexOf(wanted); at >= 0 && wanted !== ''; at = text.indexOf(wanted, at + wanted.length)) {
    const literal = { chart, name, offset: at };
    const line = lineBefore(literal);
    const joinsBefore = /^\w/.test(wanted) && /[\w.-]$/.test(line) && !/%[sv]$/.test(line);
    const joinsAfter = /\w$/.test(wanted) && /^[\w.-]/.test(text.charAt(at + wanted.length));
    if (!joinsBefore && !joinsAfter && !/^\s*(?:#|\{\{-? *\/\*)/.test(line)) found.push(literal);
  }
  return found;
}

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
  // Of the documents in a file of crds/, Helm names the source of the first alone.
  const unnamed = own ? [own] : charts.flatMap((chart) => crdFilesOf(chart).map((name) => ({ chart, name })));
  for (const { chart, name } of [...unnamed, ...shared]) {
    const found = occurrencesIn(chart, name, wanted);
    if (found.length > 0) return found;
  }
  return [];
}

export const isAboutImage = (literal: Literal): boolean => /image/i.test(lineBefore(literal));

const isNoName = (literal: Literal): boolean => !/\b(?:name|app): *["']?$/.test(lineBefore(literal));

/** Of several places with the same text, those that follow the word `image`, or at least not `name:`. */
export const likeliestForImage = (found: Literal[]): Literal[] =>
  found.filter(found.some(isAboutImage) ? isAboutImage : isNoName);
