import type { Path } from '../../model/place.ts';
import { type Chart, scopeAt } from '../../render/helm/chart.ts';
import { uniqueBy } from '../../system/collections.ts';
import type { Probe } from './probe.ts';
import { UNKNOWN } from './reads/flow.ts';
import type { Reads } from './reads/survey.ts';
import { isMisspelling, roleOf } from './roles.ts';
import { pathKey, type Setting } from './values.ts';

/** A key that the chart has, and that a dead one is a slip away from. */
export interface Meant {
  path: Path;
  slip: 'alias' | 'spelling' | 'punctuation' | 'missing level' | 'extra level' | 'wording';
}

const SLIPS: Meant['slip'][] = ['alias', 'spelling', 'punctuation', 'missing level', 'extra level', 'wording'];

const flat = (path: Path): string =>
  path
    .join('')
    .toLowerCase()
    .replace(/[^\da-z]/g, '');

const isOneShorter = (short: Path, long: Path): boolean =>
  short.length + 1 === long.length &&
  long.some((_, skipped) => skipped < short.length && pathKey(long.toSpliced(skipped, 1)) === pathKey(short));

function slipBetween(root: Chart, written: Path, known: Path): Meant['slip'] | undefined {
  if (flat(written) === flat(known)) return 'punctuation';
  if (isOneShorter(written, known)) return 'missing level';
  if (written.length !== known.length) return isOneShorter(known, written) ? 'extra level' : undefined;
  const differing = [...written.keys()].filter((index) => written[index] !== known[index]);
  const [index = 0] = differing;
  const [word, right] = [String(written[index]), String(known[index])];
  if (differing.length !== 1) return undefined;
  const { chart, prefix } = scopeAt(root, known.slice(0, index + 1));
  if (prefix.length === index + 1 && chart.name === word) return 'alias';
  if (isMisspelling(word, right)) return 'spelling';
  return index === written.length - 1 && roleOf(written) === roleOf(known) ? 'wording' : undefined;
}

/** The keys that a setting may have been meant for, all by the likeliest kind of slip. */
export function meantKeys(probe: Probe, reads: Reads, { path, layer }: Setting): Meant[] {
  const values = probe.values();
  const declared = values.winners.filter((setting) =>
    values.at(setting.path).some((other) => other.layer.author === 'default' && other.layer !== layer),
  );
  const known = [...declared.map((setting) => setting.path), ...reads.whole.filter((each) => !each.includes(UNKNOWN))];
  const near = uniqueBy(known, pathKey).flatMap((other) => {
    const slip = pathKey(other) === pathKey(path) ? undefined : slipBetween(probe.release.chart, path, other);
    return slip && roleOf(other) ? [{ path: other, slip }] : [];
  });
  const likeliest = SLIPS.find((slip) => near.some((meant) => meant.slip === slip));
  return near.filter(({ slip }) => slip === likeliest);
}
