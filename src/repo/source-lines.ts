import fs from 'node:fs';
import type { Place } from '../model/place.ts';
import { RenderError } from '../system/errors.ts';
import { perText } from '../system/per-text.ts';
import { endOfLine, offsetOfLine } from '../yaml/lines.ts';
import { documentRanges } from '../yaml/nodes.ts';
import { cloneRoot } from './repository.ts';
import { diskStore } from './stores.ts';
import { StoreTree } from './trees.ts';

const SECRET = /\bkind["']?\s*:\s*["']?Secret\b/;
const DATA = /\b(?:data|stringData)["']?\s*:/;

const secretRanges = perText((text) =>
  SECRET.test(text)
    ? documentRanges(text).filter(({ start, end }) => [SECRET, DATA].every((mark) => mark.test(text.slice(start, end))))
    : [],
);

export const holdsSecret = (text: string): boolean => secretRanges(text).length > 0;

/** By text alone, so that it holds for a document that cannot be parsed too. */
export const isInSecret = (text: string, offset: number): boolean =>
  secretRanges(text).some(({ start, end }) => offset >= start && offset <= end);

/** Reads the line that a finding stands on, unless it could show a Secret's data. */
export function sourceLines(cwd: string): (place: Place) => string | undefined {
  const here = fs.realpathSync(cwd);
  const tree = new StoreTree(diskStore(cloneRoot(here) ?? here), false);
  return ({ file, line }) => {
    try {
      const text = tree.text(file);
      const start = offsetOfLine(text, line);
      return start === text.length || isInSecret(text, start) ? undefined : text.slice(start, endOfLine(text, start));
    } catch (error) {
      if (error instanceof RenderError) return undefined;
      throw error;
    }
  };
}
