import { hostLength, splitName } from '../../images/name.ts';
import { stemOf } from '../markers.ts';
import { printedIn, type Segment } from './segments.ts';
import type { Setting } from './values.ts';

export interface Assignment {
  setting: Setting;
  value: string;
}

interface Stretch {
  start: number;
  end: number;
}

/** The value that puts `text` where the segment is. What the template cut from its ends stays. */
function assign(image: string, { start, end, setting }: Segment, text: string): Assignment[] {
  if (text === image.slice(start, end)) return [];
  const old = printedIn(setting, [image]);
  const stem = stemOf(old);
  return [{ setting, value: stem.slice(0, stem.length - (end - start)) + text + old.slice(stem.length) }];
}

/** What must stand in a stretch of the name for it to become `wanted`, if changing that stretch is enough. */
export function needed(image: string, wanted: string, { start, end }: Stretch): string | undefined {
  const [before, after] = [image.slice(0, start), image.slice(end)];
  const fits = wanted.startsWith(before) && wanted.endsWith(after) && wanted.length > before.length + after.length;
  return fits ? wanted.slice(before.length, wanted.length - after.length) : undefined;
}

function withOne(image: string, wanted: string, segment: Segment): Assignment[] | undefined {
  const text = needed(image, wanted, segment);
  // Docker Hub's `library` belongs to the repository: other images may share the registry's key.
  if (text === undefined || text.endsWith('/library')) return undefined;
  return assign(image, segment, text);
}

/** A registry and the repository that follows it. */
function withTwo(image: string, wanted: string, [first, second]: Segment[]): Assignment[] | undefined {
  if (!first || !second || image.slice(first.end, second.start) !== '/') return undefined;
  const text = needed(image, wanted, { start: first.start, end: second.end });
  if (text === undefined || hostLength(text) === 0) return undefined;
  const official = `/library/${image.slice(second.start, second.end)}`;
  const cut = text.endsWith(official) ? text.length - official.length : hostLength(text);
  return [...assign(image, first, text.slice(0, cut)), ...assign(image, second, text.slice(cut + 1))];
}

function forOneChange(image: string, wanted: string, segments: Segment[]): Assignment[] | undefined {
  if (image === wanted) return [];
  const single = segments.map((segment) => withOne(image, wanted, segment)).find(Boolean);
  return single ?? withTwo(image, wanted, segments);
}

/** The values that turn `image` into `wanted`. Undefined when a part that must change comes from no value. */
export function assignmentsFor(image: string, wanted: string, segments: Segment[]): Assignment[] | undefined {
  const direct = forOneChange(image, wanted, segments);
  if (direct) return direct;
  const [from, to] = [splitName(image).repository, splitName(wanted).repository];
  const moved = forOneChange(image, to + image.slice(from.length), segments);
  const versioned = forOneChange(image, from + wanted.slice(to.length), segments);
  return moved && versioned && [...moved, ...versioned];
}
