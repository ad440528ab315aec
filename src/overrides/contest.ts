import type { Slot } from '../model/record.ts';
import { applySplices, inOrder, type Override, type Splice, type Stage } from './override.ts';

export interface Applied extends Splice {
  override: Override;
}

/** An override that matched. */
export interface Bid {
  override: Override;
  /** The name that it gave, or would have given. */
  image: string;
  /** Absent if it won. */
  lostTo?: Override;
}

/** What one stage made of one name. */
export interface Contest {
  stage: Stage;
  input: string;
  output: string;
  /** In the order of the name. */
  applied: Applied[];
  bids: Bid[];
}

const overlap = (a: Splice, b: Splice): boolean =>
  (a.start < b.end && b.start < a.end) || (a.start === b.start && a.end === b.end);

/** Offers a name to the overrides of one stage, which are sorted by rank. */
export function contest(stage: Stage, input: string, slot: Slot, overrides: Override[]): Contest | undefined {
  const applied: Applied[] = [];
  const bids: Bid[] = [];
  const losers: { override: Override; splices: Splice[]; lostTo: Override | undefined }[] = [];
  for (const override of overrides) {
    const splices = override.rewrite(input, slot);
    if (splices.length === 0) continue;
    const rivals = splices.map((splice) => applied.find((other) => overlap(splice, other)));
    const free = splices.filter((_, index) => !rivals[index]);
    applied.push(...free.map((splice) => ({ ...splice, override })));
    if (free.length > 0) bids.push({ override, image: applySplices(input, applied) });
    else losers.push({ override, splices, lostTo: rivals[0]?.override });
  }
  if (applied.length === 0) return undefined;

  for (const { override, splices, lostTo } of losers) {
    const others = applied.filter((other) => !splices.some((splice) => overlap(splice, other)));
    bids.push({ override, image: applySplices(input, [...others, ...splices]), lostTo });
  }
  return { stage, input, output: applySplices(input, applied), applied: applied.toSorted(inOrder), bids };
}

/** Who wrote the character at `offset` of the output: an override, or whoever wrote that offset of the input. */
export function authorAt({ applied, output }: Contest, offset: number): Applied | number {
  let shift = 0;
  for (const splice of applied) {
    const start = splice.start + shift;
    if (offset < start) break;
    const end = start + splice.text.length;
    const kept = splice.kept ?? 0;
    // A fault can be that something is missing, so an empty text and the name's end have an author too.
    const own = offset < end - kept || (offset === end && kept === 0 && (start === end || end === output.length));
    if (own) return splice.override.entry ? splice : splice.start;
    shift += splice.text.length - (splice.end - splice.start);
  }
  return offset - shift;
}
