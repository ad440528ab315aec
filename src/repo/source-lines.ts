import type { Place } from '../model/place.ts';
import { unlessBroken } from '../system/broken.ts';
import { perText } from '../system/per-text.ts';
import type { Range } from '../yaml/documents.ts';
import { endOfLine, offsetOfLine } from '../yaml/lines.ts';
import { documentRanges } from '../yaml/nodes.ts';
import { resourcesIn } from '../yaml/resources.ts';
import { rootOf } from './repository.ts';
import { workingFiles } from './trees.ts';

const SECRET = /\bkind["']?[ \t]*:\s{0,99}["']?Secret\b/;

/** Values files and references mention the kind too. What cannot be parsed is taken for one. */
const isSecret = (text: string, range: Range): boolean =>
  SECRET.test(text.slice(range.start, range.end)) &&
  (unlessBroken(() => resourcesIn(text, range, 0).some(({ kind }) => kind === 'Secret')) ?? true);

const secretRanges = perText((text) =>
  SECRET.test(text) ? documentRanges(text).filter((range) => isSecret(text, range)) : [],
);

export const holdsSecret = (text: string): boolean => secretRanges(text).length > 0;

export const isInSecret = (text: string, offset: number): boolean =>
  secretRanges(text).some(({ start, end }) => offset >= start && offset <= end);

/** Reads the line that a finding stands on, unless it could show a Secret's data. */
export function sourceLines(cwd: string): (place: Place) => string | undefined {
  const tree = workingFiles(rootOf(cwd));
  return ({ file, line }) => {
    const text = unlessBroken(() => tree.text(file)) ?? '';
    const start = offsetOfLine(text, line);
    return start === text.length || isInSecret(text, start) ? undefined : text.slice(start, endOfLine(text, start));
  };
}
