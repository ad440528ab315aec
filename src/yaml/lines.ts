import { indexAt } from '../system/collections.ts';
import { perText } from '../system/per-text.ts';

const knownStarts = perText(() => [0]);

/** Where the lines start, as far as the one after `offset` or number `line`. After the last comes one past the text. */
function lineStarts(text: string, offset: number, line: number): number[] {
  const starts = knownStarts(text);
  for (let start = starts.at(-1)!; start <= offset && starts.length < line; starts.push(start)) {
    start = text.indexOf('\n', start) + 1 || text.length + 1;
  }
  return starts;
}

export function positionAt(text: string, offset: number): { line: number; column: number } {
  const within = Math.min(offset, text.length);
  const starts = lineStarts(text, within, Infinity);
  const index = indexAt(starts, within, (start) => start);
  return { line: index + 1, column: offset - starts[index]! + 1 };
}

export const offsetOfLine = (text: string, line: number): number =>
  Math.min(lineStarts(text, text.length, line)[line - 1] ?? Infinity, text.length);

export const startOfLine = (text: string, offset: number): number =>
  offset === 0 ? 0 : text.lastIndexOf('\n', offset - 1) + 1;

/** Where the line's content ends, before its line break. */
export function endOfLine(text: string, offset: number): number {
  const end = text.indexOf('\n', offset);
  if (end === -1) return text.length;
  return text[end - 1] === '\r' ? end - 1 : end;
}

export function occurrences(text: string, wanted: string): number[] {
  const found: number[] = [];
  for (let at = text.indexOf(wanted); at !== -1 && wanted !== ''; at = text.indexOf(wanted, at + wanted.length))
    found.push(at);
  return found;
}
