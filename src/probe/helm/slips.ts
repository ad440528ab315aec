import type { Path } from '../../model/place.ts';
import { type Chart, scopeAt } from '../../render/helm/chart.ts';
import { groupBy, uniqueBy } from '../../system/collections.ts';
import { isForImage, isMisspelling, isWholeName, roleOf } from './roles.ts';
import { pathKey, type Setting } from './values.ts';

/** The likeliest first. */
const SLIPS = ['alias', 'spelling', 'punctuation', 'missing level', 'extra level', 'wording'] as const;

/** A key that the chart has, and that another is a slip away from. */
export interface Near {
  path: Path;
  slip: (typeof SLIPS)[number];
}

const lettersOf = (path: Path): string =>
  path
    .join('')
    .toLowerCase()
    .replace(/[^\da-z]/g, '');

/** The path without each of its steps in turn. */
const shortenings = (path: Path): string[] => path.map((_, index) => pathKey(path.toSpliced(index, 1)));

/** For paths of one length. */
function slipInOneStep(root: Chart, written: Path, known: Path): Near['slip'] | undefined {
  const index = written.findIndex((step, at) => step !== known[at]);
  const [word, right] = [String(written[index]), String(known[index])];
  const { chart, prefix } = scopeAt(root, known.slice(0, index + 1));
  if (prefix.length === index + 1 && chart.name === word) return 'alias';
  if (isMisspelling(word, right)) return 'spelling';
  return index === written.length - 1 && roleOf(written) === roleOf(known) ? 'wording' : undefined;
}

/** Two paths that are one slip apart have one of these in common. */
const likenessesOf = (path: Path): string[] => [lettersOf(path), pathKey(path), ...shortenings(path)];

function slipBetween(root: Chart, written: Path, known: Path): Near['slip'] | undefined {
  if (pathKey(written) === pathKey(known)) return undefined;
  if (lettersOf(written) === lettersOf(known)) return 'punctuation';
  if (written.length === known.length) {
    const differing = written.filter((step, index) => step !== known[index]);
    return differing.length === 1 ? slipInOneStep(root, written, known) : undefined;
  }
  if (written.at(-1) !== known.at(-1)) return undefined;
  return written.length < known.length ? 'missing level' : 'extra level';
}

export const imageKeysOf = (settings: Setting[]): Path[] =>
  settings
    .filter((setting) => roleOf(setting.path) || isForImage(setting) || isWholeName(String(setting.value)))
    .map(({ path }) => path);

/** Gives the keys among `known` that a path is near, all by the likeliest kind of slip. */
export function nearKeys(root: Chart, known: Path[]): (written: Path) => Near[] {
  const index = groupBy(
    known.flatMap((path) => likenessesOf(path).map((likeness) => ({ likeness, path }))),
    ({ likeness }) => likeness,
  );
  return (written) => {
    const alike = likenessesOf(written).flatMap((likeness) => index.get(likeness) ?? []);
    const near = uniqueBy(alike, ({ path }) => pathKey(path)).flatMap(({ path }) => {
      const slip = slipBetween(root, written, path);
      return slip ? [{ path, slip }] : [];
    });
    const likeliest = SLIPS.find((slip) => near.some((each) => each.slip === slip));
    return near.filter(({ slip }) => slip === likeliest);
  };
}
