import { placeOf } from '../model/place.ts';
import type { Entry, Outcome, Slot } from '../model/record.ts';
import { groupBy } from '../system/collections.ts';
import type { Bid, Contest } from './contest.ts';
import { repositoryOf } from './names.ts';
import type { Override, Verdict } from './override.ts';

interface Result extends Bid {
  /** The name that the stage gave. */
  output: string;
}

async function removal(entry: Entry) {
  const { address } = await entry.locate();
  return { advice: 'Remove one of the two.', edits: address ? [{ ...address, action: 'remove' as const }] : [] };
}

function shadowed(entry: Entry, losses: Result[]): Verdict & Pick<Outcome, 'onlyTag'> {
  const elsewhere = losses.find(({ image, output }) => repositoryOf(image) !== repositoryOf(output));
  const loss = elsewhere ?? losses.find(({ image, output }) => image !== output);
  const winner = loss?.lostTo?.entry;
  if (!loss || !winner) return { state: 'dormant', why: 'Another override gives the same image.' };
  return {
    state: 'shadowed',
    onlyTag: !elsewhere,
    why: `${winner.key} outranks it, so the image is ${loss.output} and not ${loss.image}.`,
    related: async () => [{ ...placeOf(await winner.locate()), message: 'this override wins' }],
    remedy: () => removal(entry),
  };
}

/** What became of each override that its provider wants judged. */
export function outcomesOf(overrides: Override[], contests: Map<Slot, Contest[]>): Outcome[] {
  const results = [...contests.values()].flat().flatMap(({ bids, output }) => bids.map((bid) => ({ ...bid, output })));
  const byOverride = groupBy(results, ({ override }) => override);

  return overrides.flatMap((override): Outcome[] => {
    const { entry, judged, stage } = override;
    if (!entry || !judged) return [];
    const own = byOverride.get(override);
    const { target, idle, outranked, namedFor } = judged;
    if (!own) return [{ entry, target, ...idle }];
    if (own.every(({ lostTo }) => lostTo)) return [{ entry, target, ...(outranked ?? shadowed(entry, own)) }];
    const missed = namedFor && !contests.get(namedFor.slot)?.some((contest) => contest.stage === stage);
    return [{ entry, target, ...(missed ? namedFor.missed : { state: 'live' }) }];
  });
}
