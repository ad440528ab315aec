import { listAt, stringAt, valueAt } from '../../model/resource.ts';
import type { Declaration } from '../../model/target.ts';
import { inside } from '../../repo/paths.ts';
import { fixedPart } from '../listing.ts';
import { alsoReading } from '../unknown.ts';

const LENT = /^\$[\w-]+\//;

const stringsAt = (source: unknown, ...path: string[]) =>
  listAt(source, ...path).filter((item) => typeof item === 'string');

/** The values files that a source borrows from another. */
export const borrowedBy = (source: unknown): string[] =>
  stringsAt(source, 'helm', 'valueFiles').flatMap((file) => (LENT.test(file) ? file.replace(LENT, '') : []));

export const librariesOf = (source: unknown): string[] => stringsAt(source, 'directory', 'jsonnet', 'libs');

/** All that the sources of an Application's template name, with its parameters still in them. */
export const namedBy = (spec: unknown): string[] =>
  [valueAt(spec, ['source']), ...listAt(spec, 'sources')].flatMap((source) => {
    const dir = stringAt(source, 'path');
    if (dir === undefined) return borrowedBy(source);
    const own = stringsAt(source, 'helm', 'valueFiles').filter((file) => !LENT.test(file));
    return [
      dir,
      ...own.flatMap((file) => (file.startsWith('/') ? file.slice(1) : (inside(dir, file) ?? []))),
      ...borrowedBy(source),
    ];
  });

/** What cannot be followed is still touched by a change to the paths that it names. The root would be any change. */
export function touchedThrough(declaration: Declaration, patterns: string[]): Declaration {
  if (declaration.spec.kind !== 'unknown') return declaration;
  return alsoReading(
    declaration,
    patterns.map(fixedPart).filter((path) => path !== '.'),
  );
}
