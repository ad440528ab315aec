import { diffArrays } from 'diff/lib/diff/array.js';
import type { Place } from '../model/place.ts';
import type { LineChange } from '../model/report.ts';

/** Undefined for a line that cannot be read or must not be shown. */
export type SourceLine = (place: Place) => string | undefined;

/** `…` stands for unchanged lines that are left out. */
export interface FixLine {
  sign: '+' | '-' | ' ' | '…';
  text: string;
}

export const newLines = ({ text }: LineChange): string[] =>
  text === '' ? [] : text.replace(/\r?\n$/, '').split(/\r?\n/);

/** A change as a short diff. It is empty when a line that it replaces may not be shown. */
export function fixLines(change: LineChange, sourceLine: SourceLine): FixLine[] {
  const old: string[] = [];
  for (let line = change.startLine; line <= change.endLine; line++) {
    const text = sourceLine({ file: change.file, line, column: 1 });
    if (text === undefined) return [];
    old.push(text.replace(/\r$/, ''));
  }
  return diffArrays(old, newLines(change)).flatMap(({ added, removed, value }): FixLine[] => {
    const lines = value.map((text): FixLine => ({ sign: added ? '+' : removed ? '-' : ' ', text }));
    if (added || removed || lines.length <= 3) return lines;
    return [...lines.slice(0, 1), { sign: '…', text: '' }, ...lines.slice(-1)];
  });
}
