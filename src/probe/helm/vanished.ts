import { deadVerdict } from './dead.ts';
import { readsOf } from './knowledge.ts';
import { meantKeys } from './meant.ts';
import type { Probe } from './probe.ts';
import { findShadowed, type Verdict } from './shadowed.ts';
import { confirmUnused, feedsAlias, isUnread } from './unread.ts';
import type { Setting } from './values.ts';

const DORMANT: Verdict = {
  state: 'dormant',
  why: 'The chart knows the key, but nothing that it renders here uses it.',
};
const COPIED: Verdict = { state: 'dormant', why: "It repeats the chart's default." };

/** People copy a chart's whole values.yaml and change a few lines. */
function repeatsDefault(probe: Probe, { path, value, layer }: Setting): boolean {
  return probe
    .values()
    .at(path)
    .some((other) => other.layer.author === 'default' && other.layer !== layer && other.value === value);
}

/** Dead takes two proofs: that no template could read the key, and that a render with it alone marked shows nothing. */
async function findDead(probe: Probe, suspects: Setting[]): Promise<Map<Setting, Verdict>> {
  const reads = suspects.length > 0 ? await readsOf(probe) : undefined;
  if (!reads) return new Map();
  const landings = await probe.landings();
  const live = [...landings.live];
  const meantFor = meantKeys(probe, reads, landings.live);
  const meant = new Map(suspects.map((setting) => [setting, meantFor(setting)]));
  const unread = suspects.filter((setting) => isUnread(probe, reads, setting, meant.get(setting) ?? [], live));
  const mayBeUsed = (setting: Setting) => landings.used.has(setting) || !unread.includes(setting);
  const anchors = await Promise.all(unread.map((setting) => feedsAlias(setting, mayBeUsed)));
  const dead = await confirmUnused(
    probe,
    unread.filter((_, index) => !anchors[index]),
  );
  return new Map(dead.map((setting) => [setting, deadVerdict(probe, setting, meant.get(setting) ?? [], live)]));
}

/** Tells dead, shadowed and dormant apart, for overrides whose marker did not come out. */
export async function judgeVanished(probe: Probe, vanished: Setting[]): Promise<Map<Setting, Verdict>> {
  const suspects = vanished.filter((setting) => !repeatsDefault(probe, setting));
  const dead = await findDead(probe, suspects);
  const shadowed = await findShadowed(
    probe,
    suspects.filter((setting) => !dead.has(setting)),
  );
  return new Map(
    vanished.map((setting) => [
      setting,
      dead.get(setting) ?? shadowed.get(setting) ?? (suspects.includes(setting) ? DORMANT : COPIED),
    ]),
  );
}
