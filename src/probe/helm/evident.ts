import { splitName } from '../../images/name.ts';
import { findLiteral } from './literals.ts';
import type { Probe } from './probe.ts';
import { roleOf } from './roles.ts';
import { mayBeIn, type Segment, segmentByText } from './segments.ts';
import type { Sighting } from './trial.ts';
import { parentKey } from './values.ts';

const isWithin = (inner: Segment, outer: Segment): boolean =>
  inner.start >= outer.start && inner.end <= outer.end && inner.end - inner.start < outer.end - outer.start;

/**
 * The segments of a name that can be read in one way only, which spares a render: neighbouring image keys spell out
 * its repository, and nothing else in the chart has their text. Other keys may hold the same registry, if the templates
 * never put those before this repository. The tag, which often equals the chart's version, is left out where it is in
 * doubt and not asked for.
 */
export async function evidentSegments(
  probe: Probe,
  { found, resource }: Sighting,
  withVersion: boolean,
): Promise<Segment[] | undefined> {
  const { chart } = probe.release;
  const { image } = found;
  const readings = probe
    .inNames()
    .filter((setting) => mayBeIn(image, setting))
    .map((setting) => segmentByText(image, setting));
  if (readings.some(({ length }) => length === 0)) return undefined;
  const all = readings.flat();
  const possible = all
    .filter((segment) => roleOf(segment.setting.path) || !all.some((other) => isWithin(segment, other)))
    .toSorted((a, b) => a.start - b.start);

  const second = possible.find(({ start }) => start > 0);
  const rivals = possible.filter(
    ({ start, end, setting }) =>
      start === 0 && end + 1 === second?.start && parentKey(setting.path) !== parentKey(second.setting.path),
  );
  const segments = possible.filter((segment) => !rivals.includes(segment));

  const [first] = segments;
  const follows = ({ start, setting }: Segment, index: number) =>
    start === (segments[index - 1]?.end ?? -1) + 1 &&
    roleOf(setting.path) !== undefined &&
    parentKey(setting.path) === parentKey(first?.setting.path ?? []);
  const isAlsoElsewhere = ({ start, end }: Segment) => {
    const text = image.slice(start, end);
    return text.endsWith(chart.appVersion.replace(/^v/, '') || '\0') || findLiteral(chart, resource, text).length > 0;
  };
  const { length } = splitName(image).repository;
  const isEvident = (some: Segment[]) =>
    (some.at(-1)?.end ?? -1) >= length && some.every(follows) && !some.some(isAlsoElsewhere);
  const evident = (withVersion ? [segments] : [segments, segments.filter(({ start }) => start < length)]).find(
    isEvident,
  );
  if (!evident || !first || !second || rivals.length === 0) return evident;

  const { alwaysFollows, readsOf } = await import('./knowledge.ts');
  const others = rivals.map(({ setting }) => setting.path);
  return alwaysFollows(probe, await readsOf(probe), second.setting.path, first.setting.path, others)
    ? evident
    : undefined;
}
