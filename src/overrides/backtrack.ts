import { placeOf } from '../model/place.ts';
import type { Entry, Remedy, Slot, Trace } from '../model/record.ts';
import { type Applied, authorAt, type Contest } from './contest.ts';
import { commonSuffixLength } from './override.ts';

/** Follows the character at `offset` back through the stages, to the override or slot where it is written. */
export async function traceBack(slot: Slot, contests: Contest[], offset: number): Promise<Trace> {
  const last = contests.at(-1);
  if (!last) return slot.trace(offset);
  const earlier = contests.slice(0, -1);
  const author = authorAt(last, offset);
  if (typeof author === 'number') return traceBack(slot, earlier, author);

  const spot = await (author.override.entry as Entry).locate();
  if (last.stage === 'operator') return { spot, related: [] };
  const written = await traceBack(slot, earlier, author.start);
  return { spot, related: [{ ...placeOf(written.spot), message: `${last.input} is written here` }] };
}

/** The entry's value that would give `wanted`, if the two names differ only in the part that the entry spells out. */
function valueFor(splice: Applied, value: string, image: string, wanted: string): string | undefined {
  const same = commonSuffixLength(image, wanted);
  const [from, to] = [image.slice(0, image.length - same), wanted.slice(0, wanted.length - same)];
  return splice.start === 0 && value.startsWith(from) ? to + value.slice(from.length) : undefined;
}

async function changeEntry(splice: Applied, { stage, output }: Contest, wanted?: string): Promise<Remedy | undefined> {
  const entry = splice.override.entry as Entry;
  const { address, file } = await entry.locate();
  const advice = `Change ${entry.key} in ${file}`;
  // An override in the policy or on the nodes describes the cluster; editing it would not change what is pulled.
  if (wanted === undefined || stage === 'cluster' || entry.source === 'policy')
    return { advice: `${advice}.`, edits: [] };
  const value = valueFor(splice, entry.value, output, wanted);
  if (value === undefined) return undefined;
  return { advice: `${advice} to ${value}.`, edits: address ? [{ ...address, action: 'set', value }] : [] };
}

/** `wanted` as it must be written before a stage, so that a placeholder in the tag survives a change of registry. */
function before({ input, output, applied }: Contest, wanted: string): string {
  const untouched = applied[0]?.start ?? 0;
  const rewritten = output.slice(untouched);
  return wanted.endsWith(rewritten)
    ? wanted.slice(0, wanted.length - rewritten.length) + input.slice(untouched)
    : wanted;
}

/** Changes the override that gave the registry if there is one, and else the slot. */
export async function remedyBack(slot: Slot, contests: Contest[], wanted?: string): Promise<Remedy> {
  const last = contests.at(-1);
  if (!last) return slot.remedy(wanted);
  const author = authorAt(last, 0);
  const remedy = typeof author === 'number' ? undefined : await changeEntry(author, last, wanted);
  const earlier = wanted === undefined || last.stage === 'operator' ? wanted : before(last, wanted);
  return remedy ?? remedyBack(slot, contests.slice(0, -1), earlier);
}
