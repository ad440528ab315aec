import type { Path } from '../../model/place.ts';
import { valueAt } from '../../model/resource.ts';
import { type Chart, scopeAt, scopesOf } from '../../render/helm/chart.ts';
import { lastSegment } from '../../overrides/names.ts';
import { withMarker } from '../markers.ts';
import { isDeclared, reachOf, startsWith, switchedOffBlock } from './knowledge.ts';
import type { Meant } from './meant.ts';
import { spotOf } from './overrides.ts';
import type { Landings, Probe } from './probe.ts';
import type { Reads } from './reads/survey.ts';
import { roleOf } from './roles.ts';
import { parentKey, pathKey, type Setting, settingsOf } from './values.ts';

const isMisspelt = ({ slip }: Meant): boolean => slip === 'spelling' || slip === 'punctuation';

/** Charts print these as they are given, and Kubernetes has no image in them. */
const FOR_KUBERNETES = /^(?:resources|nodeSelector|affinity|\w*[sS]ecurityContext)$/;

/** A slip that is unlikely to be a name of the user's own: `tag` beside `image`, or all under the chart's name. */
function isMisplaced({ name }: Chart, path: Path, meant: Meant): boolean {
  if (meant.slip === 'extra level') return path[0] === name && pathKey(path.slice(1)) === pathKey(meant.path);
  return meant.slip === 'missing level' && parentKey(path) === pathKey(meant.path.slice(0, -2));
}

/** Whether the part that a key is for is deployed all the same: it is switched on, its default program runs, or templates name its block. */
function isDeployed(probe: Probe, reads: Reads, { path }: Setting): boolean {
  if (switchedOffBlock(probe, path)) return false;
  const block = path.slice(0, scopeAt(probe.release.chart, path).prefix.length + 1);
  const peers = probe.values().winners.filter((peer) => parentKey(peer.path) === parentKey(path));
  const programs = peers
    .filter((peer) => ['repository', 'image'].includes(roleOf(peer.path) ?? ''))
    .map((peer) => lastSegment(String(probe.defaultAt(peer.path)?.value ?? '')));
  const isOn = (_: unknown, length: number) =>
    length >= block.length && valueAt(probe.values().merged, [...path.slice(0, length), 'enabled']) === true;
  return (
    path.some(isOn) ||
    probe.names.some((name) => name !== '' && programs.includes(lastSegment(name))) ||
    reads.named.some((named) => startsWith(named, block))
  );
}

/** Whether the templates, in any branch, have no use for a key. */
export function isUnread(probe: Probe, reads: Reads, landings: Landings, setting: Setting, meant: Meant[]): boolean {
  const { path } = setting;
  const { chart, prefix } = scopeAt(probe.release.chart, path);
  const reach = reachOf(probe, reads, path);
  if (reach === 'named' || chart.missing) return false;

  const isGlobal = path[prefix.length] === 'global';
  const liveSlips = meant.filter((each) => each.live);
  // A dependency that could not be had may be the one that reads a global.
  const hasUnseenReader = isGlobal && scopesOf(chart).some((scope) => scope.chart.missing);
  if (hasUnseenReader && !liveSlips.some(isMisspelt)) return false;

  const beside = (other: Setting) => parentKey(other.path) === parentKey(path);
  if (isDeclared(probe, setting))
    return reach === 'none' && (isGlobal || [...landings.live].some(beside) || isDeployed(probe, reads, setting));

  const unheardOf = path.slice(prefix.length).some((step) => typeof step === 'string' && !reads.words.includes(step));
  const isPlainSlip = (each: Meant) => (unheardOf && isMisspelt(each)) || isMisplaced(chart, path, each);
  if (landings.used.has(setting)) {
    // A chart that prints all its values shows every marker. Someone who also set the right key meant another.
    const isUnset = (each: Meant) => probe.values().winnerAt(each.path)?.layer.author !== 'user';
    const printsAll = reads.whole.some((whole) => pathKey(whole) === pathKey(prefix));
    const isIndented = ({ slip, path: right }: Meant) =>
      slip === 'extra level' && path.some((key) => FOR_KUBERNETES.test(String(key)) && !right.includes(key));
    return liveSlips.filter(isUnset).some((each) => (printsAll && isPlainSlip(each)) || isIndented(each));
  }
  if (reach === 'none') return true;

  // Values are passed on whole here, or looped over, and then the user names the blocks.
  const off = switchedOffBlock(probe, path);
  if (off)
    return reach === 'anywhere' && unheardOf && meant.some((each) => isMisspelt(each) && startsWith(each.path, off));
  // A slip shows in that the right key's marker came out, and this one's did not.
  if (liveSlips.some(isPlainSlip)) return true;
  if (!reads.followed) return false;
  if (reach === 'within') return unheardOf && liveSlips.length > 0;
  return unheardOf || liveSlips.length > 0;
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
