import { decodeText, encodingOf } from '../yaml/text.ts';

function encodeLike(original: Buffer, text: string): Buffer {
  const encoding = encodingOf(original);
  if (encoding === 'utf-8') return Buffer.from(original.toString('utf8', 0, 3) === '\uFEFF' ? `\uFEFF${text}` : text);
  const bytes = Buffer.from(`\uFEFF${text}`, 'utf16le');
  return encoding === 'utf-16be' ? bytes.swap16() : bytes;
}

/** `text` saved as `original` was. Undefined if that would lose bytes, as it would those of a Latin-1 comment. */
export const savedLike = (original: Buffer, text: string): Buffer | undefined =>
  encodeLike(original, decodeText(original)).equals(original) ? encodeLike(original, text) : undefined;
