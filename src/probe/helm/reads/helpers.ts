import { compareText, groupBy, uniqueBy } from '../../../system/collections.ts';
import type { Node } from './syntax.ts';

export type Helper = [name: string, body: Node[]];

/** A template's name in Helm, from the root chart's folder. */
export const templatePath = (prefix: string[], name: string): string =>
  [...prefix.flatMap((key) => ['charts', key]), name].join('/');

/** Of helpers with one name, Helm keeps the one with the fewest folders above it, and then the first by path. */
const strongestFirst = (a: string, b: string): number => a.split('/').length - b.split('/').length || compareText(a, b);

/** Tells the helpers that could be in force from those that a file among `loaded` replaces with other actions. */
export function sortHelpers(files: { path: string; defines: Helper[] }[], loaded: string[]) {
  const isLoaded = new Set(loaded);
  const all = files
    .toSorted((a, b) => strongestFirst(a.path, b.path))
    .flatMap(({ path, defines }) => defines.map((helper) => ({ path, helper })));
  const [standing, replaced]: [Helper[], Helper[]] = [[], []];
  for (const rivals of groupBy(all, ({ helper: [name] }) => name).values()) {
    const winner = rivals.findIndex(({ path }) => isLoaded.has(path));
    for (const rival of rivals.length > 1 ? uniqueBy(rivals, ({ helper }) => JSON.stringify(helper)) : rivals)
      (winner >= 0 && rivals.indexOf(rival) > winner ? replaced : standing).push(rival.helper);
  }
  return { standing, replaced };
}
