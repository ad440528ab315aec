import { scopeAt, scopesOf } from '../../render/helm/chart.ts';
import { withMarker } from '../markers.ts';
import { isDeclared, isSwitchedOff, reachOf } from './knowledge.ts';
import type { Meant } from './meant.ts';
import { spotOf } from './overrides.ts';
import type { Probe } from './probe.ts';
import type { Reads } from './reads/survey.ts';
import { parentKey, type Setting, settingsOf } from './values.ts';

/** Whether the templates, in any branch, have no use for a key. `live` are the settings that gave parts of images. */
export function isUnread(probe: Probe, reads: Reads, setting: Setting, meant: Meant[], live: Setting[]): boolean {
  const { path } = setting;
  const { chart, prefix } = scopeAt(probe.release.chart, path);
  const reach = reachOf(probe, reads, path);
  if (reach === 'named' || chart.missing) return false;

  const isGlobal = path[prefix.length] === 'global';
  const liveSlips = meant.filter((each) => each.live);
  // A dependency that could not be had may be the one that reads a global.
  const hasUnseenReader = isGlobal && scopesOf(chart).some((scope) => scope.chart.missing);
  if (hasUnseenReader && !liveSlips.some(({ slip }) => slip === 'spelling')) return false;

  const beside = (other: Setting) => parentKey(other.path) === parentKey(path);
  if (isDeclared(probe, setting)) return reach === 'none' && (isGlobal || live.some(beside));
  if (reach === 'none') return true;

  // Values are passed on whole here. A slip shows in that the right key's marker came out, and this one's did not.
  const unheardOf = path.slice(prefix.length).some((step) => typeof step === 'string' && !reads.words.includes(step));
  if (reach === 'within') return unheardOf && liveSlips.length > 0;
  // Where a chart loops over its values, the user names the blocks.
  const mayBeOwnName = isSwitchedOff(probe, path) && meant.length === 0;
  return liveSlips.length > 0 || (unheardOf && !mayBeOwnName);
}

/** Whether the value is written under an anchor's own key, and reaches the chart through an alias. */
export async function feedsAlias(setting: Setting, isUsed: (other: Setting) => boolean): Promise<boolean> {
  const own = await spotOf(setting);
  const twins = settingsOf(setting.layer).filter(
    (other) => other !== setting && other.value === setting.value && isUsed(other),
  );
  const spots = await Promise.all(twins.map(async (twin) => spotOf(twin)));
  return (
    own?.exact === true && spots.some((spot) => spot?.exact && spot.line === own.line && spot.column === own.column)
  );
}

/** Marks each part of a value, for templates that use only one. */
const withMarkers = (value: string, id: number): string => value.replace(/[^/:@]+/g, (part) => withMarker(part, id));

/** The settings that change nothing even with no other marker in the way. */
export async function confirmUnused(probe: Probe, settings: Setting[]): Promise<Setting[]> {
  if (settings.length === 0) return [];
  const trial = await probe.trial(probe.marked(settings, withMarkers));
  if (trial) return settings.filter((_, id) => !trial.seen.includes(id));
  const half = Math.ceil(settings.length / 2);
  const halves = settings.length > 1 ? [settings.slice(0, half), settings.slice(half)] : [];
  return (await Promise.all(halves.map((part) => confirmUnused(probe, part)))).flat();
}
