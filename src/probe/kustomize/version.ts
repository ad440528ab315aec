import type { Locator } from '../../model/place.ts';
import type { ImageEntry } from './entry.ts';
import type { Hit } from './route.ts';

/** A scalar that a person wrote. */
export interface Writer {
  text: string;
  /** The empty path leads to the scalar. */
  locate: Locator;
  /** Set for a field of an `images` entry. */
  entry?: ImageEntry;
  /** Set for a field of a resource, a patch or a generator. */
  hit?: Hit;
}

/** A run of a value's text, and where it starts in its writer's. */
export interface Piece {
  text: string;
  writer: Writer;
  offset: number;
}

/** What a field holds at one moment of a build. */
export interface Version {
  value: string;
  pieces: Piece[];
  /** Which of the resource's changes made it. */
  change: number;
  previous?: Version;
}

export const wholeOf = (writer: Writer): Piece => ({ text: writer.text, writer, offset: 0 });

export const versionOf = (pieces: Piece[], change: number, previous?: Version): Version => ({
  value: pieces.map(({ text }) => text).join(''),
  pieces,
  change,
  previous,
});

export function slice({ pieces, value }: Version, start: number, end = value.length): Piece[] {
  let position = 0;
  return pieces.flatMap((piece) => {
    const from = Math.max(start - position, 0);
    const text = piece.text.slice(from, Math.max(end - position, 0));
    position += piece.text.length;
    return text === '' ? [] : [{ ...piece, text, offset: piece.offset + from }];
  });
}

/** The piece that starts with the character at `offset`. Past the end, it is the empty rest of the last one. */
export function pieceAt(version: Version, offset: number): Piece {
  const last = version.pieces.at(-1)!;
  return slice(version, offset)[0] ?? { ...last, text: '', offset: last.offset + last.text.length };
}

/** The pieces that the change itself brought. */
export const ownPieces = ({ pieces, previous }: Version): Piece[] =>
  pieces.filter(({ writer }) => !previous?.pieces.some((old) => old.writer === writer));

/** The oldest first. */
export function lineOf(version: Version): Version[] {
  const line = [];
  for (let each: Version | undefined = version; each; each = each.previous) line.push(each);
  return line.toReversed();
}

/** A separator that Kustomize puts before a piece, which counts as that piece's. */
export const preceded = (separator: string, pieces: Piece[]): Piece[] =>
  pieces[0] ? [{ ...pieces[0], text: separator }, ...pieces] : [];
