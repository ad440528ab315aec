import type { Path } from '../../model/place.ts';
import { type Chart, scopeAt } from '../../render/helm/chart.ts';
import { groupBy, uniqueBy } from '../../system/collections.ts';
import type { Probe } from './probe.ts';
import { UNKNOWN } from './reads/flow.ts';
import type { Reads } from './reads/survey.ts';
import { isMisspelling, roleOf } from './roles.ts';
import { pathKey, type Setting, settingsOf } from './values.ts';

/** The likeliest first. */
const SLIPS = ['alias', 'spelling', 'punctuation', 'missing level', 'extra level', 'wording'] as const;

/** A key that the chart has, and that a dead one is a slip away from. */
export interface Meant {
  path: Path;
  slip: (typeof SLIPS)[number];
  /** Whether it gives a part of an image now. */
  live: boolean;
}

const lettersOf = (path: Path): string =>
  path
    .join('')
    .toLowerCase()
    .replace(/[^\da-z]/g, '');

/** The path without each of its steps in turn. */
const shortenings = (path: Path): string[] => path.map((_, index) => pathKey(path.toSpliced(index, 1)));

/** For paths of one length. */
function slipInOneStep(root: Chart, written: Path, known: Path): Meant['slip'] | undefined {
  const index = written.findIndex((step, at) => step !== known[at]);
  const [word, right] = [String(written[index]), String(known[index])];
  const { chart, prefix } = scopeAt(root, known.slice(0, index + 1));
  if (prefix.length === index + 1 && chart.name === word) return 'alias';
  if (isMisspelling(word, right)) return 'spelling';
  return index === written.length - 1 && roleOf(written) === roleOf(known) ? 'wording' : undefined;
}

/** Two paths that are one slip apart have one of these in common. */
const likenessesOf = (path: Path): string[] => [lettersOf(path), pathKey(path), ...shortenings(path)];

function slipBetween(root: Chart, written: Path, known: Path): Meant['slip'] | undefined {
  if (pathKey(written) === pathKey(known)) return undefined;
  if (lettersOf(written) === lettersOf(known)) return 'punctuation';
  if (written.length === known.length) {
    const differing = written.filter((step, index) => step !== known[index]);
    return differing.length === 1 ? slipInOneStep(root, written, known) : undefined;
  }
  if (written.at(-1) !== known.at(-1)) return undefined;
  return written.length < known.length ? 'missing level' : 'extra level';
}

/** Gives the image keys that a setting may have been meant for, all by the likeliest kind of slip. */
export function meantKeys(probe: Probe, reads: Reads, live: Set<Setting>): (setting: Setting) => Meant[] {
  const values = probe.values();
  const declared = values.layers.filter(({ author }) => author === 'default').flatMap(settingsOf);
  const known = [
    ...declared.filter((setting) => !probe.isOverride(setting)).map(({ path }) => path),
    ...reads.whole.filter((path) => !path.includes(UNKNOWN)),
  ].filter(roleOf);
  const index = groupBy(
    known.flatMap((path) => likenessesOf(path).map((likeness) => ({ likeness, path }))),
    ({ likeness }) => likeness,
  );

  return ({ path: written }) => {
    const alike = likenessesOf(written).flatMap((likeness) => index.get(likeness) ?? []);
    const near = uniqueBy(alike, ({ path }) => pathKey(path)).flatMap(({ path }) => {
      const [slip, winner] = [slipBetween(probe.release.chart, written, path), values.winnerAt(path)];
      return slip ? [{ path, slip, live: winner !== undefined && live.has(winner) }] : [];
    });
    const likeliest = SLIPS.find((slip) => near.some((meant) => meant.slip === slip));
    return near.filter(({ slip }) => slip === likeliest);
  };
}
