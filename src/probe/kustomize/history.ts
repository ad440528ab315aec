import { below } from '../../model/place.ts';
import { valueAt } from '../../model/resource.ts';
import { uniqueBy } from '../../system/collections.ts';
import { type ImageEntry, isReached, resultsOf } from './entry.ts';
import type { Replacement } from './replacements.ts';
import { type Fragment, type Hit, hitsIn, type Route } from './route.ts';
import type { Change, Subject } from './subject.ts';
import { lineOf, type Version, versionOf, wholeOf } from './version.ts';

/** Bounds the work where many inputs could set one field. The likeliest are kept. */
const MAX_VERSIONS = 64;
/** How many copies of a copy are followed. */
const MAX_COPIES = 4;

export type Moment = Version & { by: Change };

/** How one field of the output came by its value. */
export interface History {
  subject: Subject;
  route: Route;
  final: Version;
  /** What it held after each change that touched it, the oldest first. */
  line: Moment[];
}

export const isScalar = (value: unknown): boolean =>
  value !== undefined && (value === null || typeof value !== 'object');

export const textOf = (scalar: unknown): string => String(scalar ?? '');

function written(fragment: Fragment, route: Route, versions: Version[], change: number): Version[] {
  const hits = hitsIn(fragment, route).filter(
    (hit) => hit.depth === route.length && isScalar(valueAt(fragment.data, hit.path)),
  );
  const versionAt = (hit: Hit) => {
    const writer = { text: textOf(valueAt(fragment.data, hit.path)), locate: below(fragment.locate, hit.path), hit };
    return versionOf([wholeOf(writer)], change, versions[0]);
  };
  return [
    ...hits.filter(({ sure }) => sure).map(versionAt),
    ...versions,
    ...hits.filter(({ sure }) => !sure).map(versionAt),
  ];
}

function renamed(entry: ImageEntry, route: Route, versions: Version[], change: number): Version[] {
  return versions.flatMap((old) => {
    if (!entry.matches(old.value)) return [old];
    const results = resultsOf(entry, old).map((pieces) => versionOf(pieces, change, old));
    return isReached(route) ? [...results, old] : [old, ...results];
  });
}

function copied(replacement: Replacement, route: Route, versions: Version[], change: number, depth: number): Version[] {
  const rest = replacement.reach(route, versions);
  if (!rest || depth > MAX_COPIES) return versions;
  const { from } = replacement;
  const copies = versionsOf(from.subject, [...from.route, ...rest], from.changes, depth + 1).flatMap((source) =>
    (versions.length > 0 ? versions : [undefined]).flatMap((old) => {
      const pieces = replacement.result(source, old);
      return pieces.length > 0 ? [versionOf(pieces, change, old)] : [];
    }),
  );
  return [...copies, ...versions];
}

/** What a field could hold after the subject's first `count` changes, the likeliest first. */
function versionsOf(subject: Subject, route: Route, count: number, depth: number): Version[] {
  let versions: Version[] = [];
  for (const [index, change] of subject.changes.slice(0, count).entries()) {
    if (change.kind === 'write') versions = written(change.fragment, route, versions, index);
    else if (change.kind === 'image') versions = renamed(change.entry, route, versions, index);
    else versions = copied(change.replacement, route, versions, index, depth);
    if (versions.length > 1) versions = uniqueBy(versions, ({ value }) => value).slice(0, MAX_VERSIONS);
  }
  return versions;
}

/** The likeliest course of changes that ends in `value`, which is what Kustomize really gave. */
export function historyOf(subjects: Subject[], route: Route, value: string): History | undefined {
  for (const subject of subjects) {
    const final = versionsOf(subject, route, subject.changes.length, 0).find((version) => version.value === value);
    if (!final) continue;
    const line = lineOf(final).map((version) => ({ ...version, by: subject.changes[version.change]! }));
    return { subject, route, final, line };
  }
  return undefined;
}
