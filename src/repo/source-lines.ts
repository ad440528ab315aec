import type { Place } from '../model/place.ts';
import { unlessBroken } from '../system/broken.ts';
import { indexAt, remember } from '../system/collections.ts';
import type { Range } from '../yaml/documents.ts';
import { endOfLine, offsetOfLine } from '../yaml/lines.ts';
import { documentRanges } from '../yaml/nodes.ts';
import { resourcesIn } from '../yaml/resources.ts';
import { rootOf } from './repository.ts';
import { workingFiles } from './trees.ts';

const SECRET = /\bkind["']?[ \t]*:\s{0,99}["']?Secret\b/;

const verdicts = new WeakMap<Range, boolean>();

/** Values files and references mention the kind too. What cannot be parsed is taken for one. */
const isSecret = (text: string, range: Range): boolean =>
  remember(
    verdicts,
    range,
    () =>
      SECRET.test(text.slice(range.start, range.end)) &&
      (unlessBroken(() => resourcesIn(text, range, 0).some(({ kind }) => kind === 'Secret')) ?? true),
  );

export const holdsSecret = (text: string): boolean => documentRanges(text).some((range) => isSecret(text, range));

export function isInSecret(text: string, offset: number): boolean {
  const ranges = documentRanges(text);
  const index = indexAt(ranges, offset, ({ start }) => start);
  // One JSON object can end where the next starts.
  const near = ranges.slice(Math.max(index - 1, 0), index + 1);
  return near.some((range) => offset >= range.start && offset <= range.end && isSecret(text, range));
}

/** Reads the line that a finding stands on, unless it could show a Secret's data. */
export function sourceLines(cwd: string): (place: Place) => string | undefined {
  const tree = workingFiles(rootOf(cwd));
  return ({ file, line }) => {
    const text = unlessBroken(() => tree.text(file)) ?? '';
    const start = offsetOfLine(text, line);
    return start === text.length || isInSecret(text, start) ? undefined : text.slice(start, endOfLine(text, start));
  };
}
