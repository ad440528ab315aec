import { splitName } from '../images/name.ts';
import type { Slot } from '../model/record.ts';

/** The slot, with its tag as written if that is a generator's number which YAML changed. */
export async function withChangedTag(slot: Slot): Promise<Slot> {
  const { repository, tag } = splitName(slot.image);
  const spot = await slot.target.numbers?.find(({ value }) => value === tag)?.at([]);
  if (spot?.written === undefined || spot.written === tag) return slot;
  const { written, address, file } = spot;
  return {
    ...slot,
    changedTag: written,
    trace: async (offset) => (offset > repository.length ? { spot, related: [] } : slot.trace(offset)),
    remedy: async () => ({
      advice: `Write "${written}" in ${file}.`,
      edits: address ? [{ ...address, action: 'set', value: written }] : [],
    }),
  };
}
