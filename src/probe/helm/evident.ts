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
 * its repository, and nothing else in the chart has their text.
 */
export function evidentSegments(
  chart: Chart,
  winners: Setting[],
  { found, resource }: Sighting,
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
  const coversRepository = (segments.at(-1)?.end ?? -1) >= splitName(image).repository.length;
  return coversRepository && segments.every(follows) && !segments.some(isAlsoElsewhere) ? segments : undefined;
}
