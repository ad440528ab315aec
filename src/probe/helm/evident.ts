import { splitName } from '../../images/name.ts';
import type { Chart } from '../../render/helm/chart.ts';
import { findLiteral } from './literals.ts';
import { roleOf } from './roles.ts';
import { mayBeIn, type Segment, segmentByText } from './segments.ts';
import type { Sighting } from './trial.ts';
import { parentKey, type Setting } from './values.ts';

const isWithin = (inner: Segment, outer: Segment): boolean =>
  inner.start >= outer.start && inner.end <= outer.end && inner.end - inner.start < outer.end - outer.start;

/**
 * The segments of a name that can be read in one way only, which spares a render: neighbouring image keys spell out
 * its repository, and nothing else in the chart has their text. The tag, which often equals the chart's version, is
 * left out where it is in doubt and not asked for.
 */
export function evidentSegments(
  chart: Chart,
  winners: Setting[],
  { found, resource }: Sighting,
  withVersion: boolean,
): Segment[] | undefined {
  const { image } = found;
  const readings = winners.filter((setting) => mayBeIn(image, setting)).map((setting) => segmentByText(image, setting));
  if (readings.some(({ length }) => length === 0)) return undefined;
  const all = readings.flat();
  const segments = all
    .filter((segment) => roleOf(segment.setting.path) || !all.some((other) => isWithin(segment, other)))
    .toSorted((a, b) => a.start - b.start);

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
  return (withVersion ? [segments] : [segments, segments.filter(({ start }) => start < length)]).find(isEvident);
}
