import { splitName } from '../../images/name.ts';
import { type Place, placeOf, type Related } from '../../model/place.ts';
import type { Entry, Slot, Step, Trace } from '../../model/record.ts';
import { lastSegment } from '../../overrides/names.ts';
import { uniqueBy } from '../../system/collections.ts';
import type { History, Moment } from './history.ts';
import { spotOf } from './locate.ts';
import { remedyFor } from './remedy.ts';
import { type Built, nameWhile, type Traced } from './traced.ts';
import { ownPieces, type Piece, pieceAt, slice } from './version.ts';
import type { Walk } from './walk.ts';

const lineKey = ({ file, line }: Place): string => `${line}:${file}`;

/** A patch for many resources is an override as an entry is. One for a single resource only writes that resource. */
function overrideAt({ by, value, previous, pieces: [piece] }: Moment): Entry | undefined {
  if (by.kind === 'image') return by.entry.record;
  if (by.kind !== 'write' || by.broad === undefined || !previous || !piece) return undefined;
  return { source: 'kustomize', key: by.broad, value, locate: () => spotOf(piece) };
}

function stepsOf(traced: Traced, { line, final }: History): Step[] {
  return line.flatMap((moment) => {
    const entry = overrideAt(moment);
    const image = nameWhile(traced, moment.value);
    const won = ownPieces(moment).some((own) => final.pieces.some(({ writer }) => writer === own.writer));
    return entry && image !== undefined ? [{ entry, image, won }] : [];
  });
}

/** A name that is put in for an unrelated one, other than by an override, starts afresh: the first only held its place. */
function firstValue({ line }: History): string {
  const isFresh = (moment: Moment) =>
    !moment.previous || (!overrideAt(moment) && lastSegment(moment.previous.value) !== lastSegment(moment.value));
  return line.findLast(isFresh)!.value;
}

/** A variant is compared with its bases, so what the resource's own kustomization does counts as given. */
function valueInBase({ line, subject }: History, walk: Walk): string {
  const home = subject.changes[0]!.layer;
  const inBase = home === walk.root ? undefined : line.findLast(({ by }) => by.layer === home);
  return (inBase ?? line[0]!).value;
}

async function pieceTrace(piece: Piece, length: number, { upstream, history }: Traced): Promise<Trace> {
  const first = history?.line[0];
  const fromChart =
    upstream?.image === piece.writer.text && first?.change === 0 && first.pieces[0]?.writer === piece.writer;
  return fromChart ? upstream.trace(piece.offset) : { spot: await spotOf(piece, length), related: [] };
}

/** The other lines that shaped the name. */
async function involved(traced: Traced, { line, final }: History, pieces: Piece[]): Promise<Related[]> {
  const placed = async (piece: Piece, message: string) => ({
    ...placeOf((await pieceTrace(piece, piece.text.length, traced)).spot),
    message,
  });
  const copies = line.flatMap(({ by }) => (by.kind === 'copy' ? [by.replacement.locate([])] : []));
  const earlier = line.flatMap(({ value, pieces: [first] }) => {
    const name = value === final.value ? undefined : nameWhile(traced, value);
    return name && first ? [placed(first, `before that it is ${name}`)] : [];
  });
  return Promise.all([
    ...earlier.toReversed(),
    ...pieces.map((piece) => placed(piece, 'another part of the name')),
    ...copies.map(async (spot) => ({ ...placeOf(await spot), message: 'copies it into the resource' })),
  ]);
}

async function traceAt(offset: number, traced: Traced, history: History, literal: Slot): Promise<Trace> {
  const { found, part } = traced;
  const pieces = slice(history.final, part.offset, part.offset + part.text.length);
  // A fault at a separator, as in `k8s.gcr.io/:1`, is that of the part before it.
  const at = offset > 0 && /[:@]/.test(found.image.charAt(offset)) ? offset - 1 : offset;
  const piece = pieceAt(history.final, part.offset + at);
  const { spot, related } = await (found.parts.length > 1
    ? literal.trace(offset)
    : pieceTrace(piece, part.text.length - at, traced));
  const others = uniqueBy([...related, ...(await involved(traced, history, pieces))], lineKey);
  return { spot, related: others.filter((other) => lineKey(other) !== lineKey(spot)) };
}

/** `literal` is the slot as if the name were written out in one place. */
export function slotOf(traced: Traced, literal: Slot, built: Built): Slot {
  const { history, upstream, found } = traced;
  const { target, resource, field } = literal;
  const untouched = !history || history.final.change === 0;
  const plain = upstream && untouched ? { ...upstream, target, resource, field } : literal;
  if (!history) return plain;
  const keepsTag = upstream && splitName(upstream.image).tag === splitName(found.image).tag;
  const changedTag = keepsTag ? upstream.changedTag : undefined;
  const remedy = (wanted?: string) => remedyFor(wanted, traced, history, { ...plain, changedTag }, built);
  if (untouched) return { ...plain, remedy };

  const before = nameWhile(
    traced,
    target.variant === undefined ? firstValue(history) : valueInBase(history, built.walk),
  );
  const original = (before === upstream?.image ? upstream?.original : undefined) ?? before;
  return {
    ...plain,
    original: original === found.image ? undefined : original,
    steps: [...(upstream?.steps ?? []), ...stepsOf(traced, history)],
    group: upstream?.group,
    changedTag,
    trace: (offset) => traceAt(offset, traced, history, literal),
    remedy,
  };
}
