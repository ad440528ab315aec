import { withMarker } from '../markers.ts';
import type { Probe } from './probe.ts';
import { UNKNOWN } from './reads/flow.ts';
import type { Reads } from './reads/survey.ts';
import { roleOf } from './roles.ts';
import { imageKeysOf, type Near, nearKeys } from './slips.ts';
import { type Setting, settingsOf } from './values.ts';

/** A key that a dead one may have been meant for. */
export interface Meant extends Near {
  /** Whether it gives a part of an image, or was seen to once it had the value. */
  live: boolean;
}

export function meantKeys(probe: Probe, reads: Reads, live: Set<Setting>): (setting: Setting) => Meant[] {
  const values = probe.values();
  const declared = values.layers.filter(({ author }) => author === 'default').flatMap(settingsOf);
  const near = nearKeys(probe.release.chart, [
    ...imageKeysOf(
      declared.filter((setting) => live.has(setting) || !probe.isOverride(setting) || setting.path[0] === 'global'),
    ),
    ...reads.whole.filter((path) => !path.includes(UNKNOWN) && roleOf(path)),
  ]);
  return (setting) =>
    near(setting.path).map((each) => {
      const winner = values.winnerAt(each.path);
      return { ...each, live: winner !== undefined && live.has(winner) };
    });
}

/** An empty key gives no image, so it shows what it can do only when it is rendered with the value. */
export async function triedWith(probe: Probe, { value }: Setting, meant: Meant[]): Promise<Meant[]> {
  const trial = await probe.trial(meant.map(({ path }, id) => ({ path, value: withMarker(String(value), id) })));
  const landed = trial?.images.flatMap(({ marks }) => marks.map(({ id }) => id)) ?? [];
  return meant.map((each, id) => ({ ...each, live: each.live || landed.includes(id) }));
}
