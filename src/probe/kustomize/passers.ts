import { placeOf } from '../../model/place.ts';
import type { Outcome, Slot } from '../../model/record.ts';
import type { ImageEntry } from './entry.ts';
import type { Moment } from './history.ts';
import type { Subject } from './subject.ts';
import type { Image } from './traced.ts';

export type Verdict = Omit<Outcome, 'entry' | 'target'>;

/** An image that passed an entry by. */
export interface Passer extends Image {
  /** What its field held until then, the oldest first. */
  before: Moment[];
  /** The name that the entry met. */
  met: string;
}

/** Which of the subject's changes the entry is; -1 if the subject lies outside the entry's kustomization. */
export const turnOf = (entry: ImageEntry, { changes }: Subject): number =>
  changes.findIndex((change) => change.kind === 'image' && change.entry === entry);

export function passersBy(entry: ImageEntry, images: Image[]): Passer[] {
  return images.flatMap((image) => {
    const { history, part } = image;
    if (!history) return [{ ...image, before: [], met: part.text }];
    const turn = turnOf(entry, history.subject);
    const before = history.line.filter(({ change }) => change < turn);
    const last = before.at(-1);
    return last ? [{ ...image, before, met: history.final.value === part.text ? last.value : part.text }] : [];
  });
}

export const pointingAt = (slot: Slot, message: string) => async () => [
  { ...placeOf((await slot.trace(0)).spot), message },
];
