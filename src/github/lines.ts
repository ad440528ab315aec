import { once, remember } from '../system/collections.ts';
import type { Clone } from './clone.ts';
import type { PullRequest } from './event.ts';

/** Lines `start` up to, but without, `end`. */
interface Span {
  start: number;
  end: number;
}

export interface Hunk {
  from: Span;
  to: Span;
}

/** A diff gives an empty span by the line above it. */
function spanOf(first = '0', length = '1'): Span {
  const start = Number(first) + (length === '0' ? 1 : 0);
  return { start, end: start + Number(length) };
}

export const hunksOf = (diff: string): Hunk[] =>
  diff.split('\n').flatMap((line) => {
    const match = /^@@ -(\d+)(?:,(\d+))? \+(\d+)(?:,(\d+))? @@/.exec(line);
    return match ? [{ from: spanOf(match[1], match[2]), to: spanOf(match[3], match[4]) }] : [];
  });

/** Where a line is after a diff without context. For one that the diff replaces, the nearest line. */
export function follow(hunks: Hunk[], line: number): { line: number; same: boolean } {
  const hunk = hunks.findLast(({ from }) => from.start <= line);
  if (!hunk) return { line, same: true };
  const { from, to } = hunk;
  if (line >= from.end) return { line: line - from.end + to.end, same: true };
  return { line: Math.max(1, Math.min(line - from.start + to.start, to.end - 1)), same: false };
}

/** Compares each file once. `context` is the number of unchanged lines that a hunk has around a change. */
export function differ(clone: Clone, from: string, to: () => Promise<string> | string, context: number) {
  const known = new Map<string, Promise<Hunk[]>>();
  return (file: string) =>
    remember(known, file, async () => hunksOf(await clone.diff(from, await to(), file, context)));
}

export type HeadLines = (file: string, line: number) => Promise<ReturnType<typeof follow>>;

/** Findings are on the lines of the merge commit, and GitHub shows them on those of the pull request's head. */
export function headLines(clone: Clone, pull: PullRequest): HeadLines {
  const head = once(() => clone.obtain(pull.head));
  const hunksIn = differ(clone, 'HEAD', head, 0);
  return async (file, line) => follow(await hunksIn(file), line);
}
