import { hostLength } from '../../images/name.ts';
import type { Slot, Step } from '../../model/record.ts';
import { uniqueBy } from '../../system/collections.ts';
import { stemOf } from '../markers.ts';
import { templateOf } from './literals.ts';
import type { Probe } from './probe.ts';
import { roleOf } from './roles.ts';
import { replaced, type Segment } from './segments.ts';
import type { Sighting } from './trial.ts';
import { isBlank, pathKey, type Setting } from './values.ts';

const isOverride = (probe: Probe, setting: Setting): boolean =>
  setting.layer.author === 'user' || probe.overrides().includes(setting);

function defaultOf(probe: Probe, { path }: Pick<Setting, 'path'>): string | undefined {
  const setting = probe
    .values()
    .at(path)
    .findLast((other) => !isOverride(probe, other));
  return isBlank(setting?.value) ? undefined : stemOf(String(setting?.value));
}

/** What a chart uses when a key is empty by default: the same part's key beside the image's others, or a global one. */
function fallbackFor(probe: Probe, { setting }: Segment, segments: Segment[]): string | undefined {
  const role = roleOf(setting.path);
  const parents = new Set(segments.map((other) => pathKey(other.setting.path.slice(0, -1))));
  const peers = probe.values().winners.filter(({ path }) => roleOf(path) === role);
  const beside = peers.filter(({ path }) => parents.has(pathKey(path.slice(0, -1))));
  const global = peers.filter(({ path }) => path[0] === 'global' && path.at(-1) === setting.path.at(-1));
  return [...beside, ...global].map((peer) => defaultOf(probe, peer)).find((text) => text !== undefined);
}

/** The name with the chart's defaults in place of the user's values. Undefined when a default is not evident. */
function originalOf(probe: Probe, { found, resource }: Sighting, segments: Segment[]): string | undefined {
  let name = found.image;
  for (const segment of segments.filter(({ setting }) => isOverride(probe, setting)).toReversed()) {
    const { start, end, setting } = segment;
    const role = roleOf(setting.path);
    const version = role === 'tag' ? templateOf(probe.release.chart, resource)?.chart.appVersion : undefined;
    const text = defaultOf(probe, setting) ?? fallbackFor(probe, segment, segments) ?? version;
    const rest = segments.find((next) => next.start === end + 1);
    const restDefault = (rest && defaultOf(probe, rest.setting)) ?? '';
    if (role === 'registry' && start === 0 && rest && hostLength(restDefault) > 0 && text === undefined) {
      // The registry went in front of a repository that has a host of its own, or in place of that host.
      name = name.startsWith(restDefault, end + 1)
        ? name.slice(end + 1)
        : replaced(name, { start, end: rest.end }, restDefault);
    } else if (text) name = replaced(name, segment, text);
    else if (role === 'registry' && start === 0) name = name.slice(end + 1);
    else if (role === 'digest') name = name.split('@')[0] ?? name;
    else if (role !== 'tag') return undefined;
  }
  return name;
}

/** What the user's values did to an image. It costs no render unless there are overrides. */
export async function historyOf(probe: Probe, sighting: Sighting): Promise<Pick<Slot, 'original' | 'steps'>> {
  if (probe.overrides().length === 0) return {};
  const { image } = sighting.found;
  const segments = await probe.segmentsOf(sighting);
  const steps = segments.flatMap((segment) =>
    probe
      .values()
      .at(segment.setting.path)
      .filter((setting) => isOverride(probe, setting) && !isBlank(setting.value))
      .map((setting): Step => {
        const won = setting === segment.setting;
        const given = won || setting.layer.secret ? image : replaced(image, segment, String(setting.value));
        return { entry: probe.entryOf(setting), image: given, won };
      }),
  );
  const original = originalOf(probe, sighting, segments);
  return { steps: uniqueBy(steps, ({ entry }) => entry), original: original === image ? undefined : original };
}
