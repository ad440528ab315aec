import { deadVerdict } from './dead.ts';
import { isDeclared, readsOf } from './knowledge.ts';
import { type Meant, meantKeys, triedWith } from './meant.ts';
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
  if (suspects.length === 0) return new Map();
  const [reads, landings] = await Promise.all([readsOf(probe), probe.landings()]);
  const meantFor = meantKeys(probe, reads, landings.live);
  const unread = new Map<Setting, Meant[]>();
  for (const setting of suspects) {
    const isUnreadWith = (meant: Meant[]) => isUnread(probe, reads, landings, setting, meant);
    const near = meantFor(setting);
    const hangsOnTrial = !isUnreadWith(near) && isUnreadWith(near.map((each) => ({ ...each, live: true })));
    const meant = hangsOnTrial ? await triedWith(probe, setting, near) : near;
    if (isUnreadWith(meant)) unread.set(setting, meant);
  }

  const anchors = await Promise.all(
    [...unread.keys()].map((setting) => feedsAlias(setting, (twin) => !unread.has(twin))),
  );
  const own = [...unread.keys()].filter((_, index) => !anchors[index]);
  const printed = own.filter((setting) => landings.used.has(setting));
  const unused = await confirmUnused(
    probe,
    own.filter((setting) => !printed.includes(setting)),
  );
  return new Map(
    [...printed, ...unused].map((setting) => [
      setting,
      deadVerdict(probe, setting, unread.get(setting) ?? [], [...landings.live]),
    ]),
  );
}

/** Tells dead, shadowed and dormant apart, for overrides whose marker came out in no image. The rest are in use. */
export async function judgeVanished(probe: Probe, imageless: Setting[]): Promise<Map<Setting, Verdict>> {
  const { used } = await probe.landings();
  const suspects = imageless.filter((setting) =>
    used.has(setting) ? !isDeclared(probe, setting) : !repeatsDefault(probe, setting),
  );
  const dead = await findDead(probe, suspects);
  const shadowed = await findShadowed(
    probe,
    suspects.filter((setting) => !dead.has(setting) && !used.has(setting)),
  );
  const idle = imageless
    .filter((setting) => !used.has(setting))
    .map((setting) => [setting, suspects.includes(setting) ? DORMANT : COPIED] as const);
  return new Map([...idle, ...shadowed, ...dead]);
}
