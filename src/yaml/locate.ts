import type { Locator, Path, Place, Spot } from '../model/place.ts';
import type { Tree } from '../model/tree.ts';
import { occurrences, positionAt } from './lines.ts';
import { documentRanges, reach, type Reached } from './nodes.ts';

type Within = Parameters<Locator>[1];

export const placeAt = (file: string, text: string, offset: number): Place => ({ file, ...positionAt(text, offset) });

/** Indentation and escapes shift offsets, but the nth occurrence in the value is the nth as written. */
function offsetWithin(written: string, value: unknown, { text, offset = 0 }: NonNullable<Within>): number | undefined {
  const found = occurrences(written, text);
  return found[occurrences(String(value), text).filter((at) => at < offset).length] ?? found.at(-1);
}

/** A scalar's own start when that is on its key's line, else the key's. */
function offsetOf(text: string, { span, shift, rest }: Reached, within: Within): number {
  const [start, key] = [shift + span.start, shift + (span.key ?? span.start)];
  if (span.isCollection || span.style === 'empty') return key;
  const inside = within?.text ? offsetWithin(text.slice(start, shift + span.end), span.value, within) : undefined;
  if (inside !== undefined) return start + inside;
  return rest.length > 0 || text.slice(key, start).includes('\n') ? key : start;
}

export function spotIn(file: string, text: string, document: number, path: Path, within?: Within): Spot {
  const address = { file, document, path };
  const reached = reach(text, document, path);
  if (!reached) return { ...placeAt(file, text, documentRanges(text)[document]?.start ?? 0), exact: false, address };
  const { span, shift, rest } = reached;
  const exact = rest.length === 0;
  const spot: Spot = { ...placeAt(file, text, offsetOf(text, reached, within)), exact, address };
  if (exact && span.style === 'plain' && typeof span.value !== 'string') {
    spot.written = text.slice(shift + span.start, shift + span.end);
  }
  return spot;
}

export const fileLocator =
  (tree: Tree, file: string, document = 0): Locator =>
  async (path, within) =>
    spotIn(file, tree.text(file), document, path, within);
