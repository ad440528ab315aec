import { spotOfKey } from '../gitops/data.ts';
import type { Deployed, Outcome, Resolution, ResolvedImage, Slot, Step } from '../model/record.ts';
import type { Target } from '../model/target.ts';
import type { Tree } from '../model/tree.ts';
import type { Policy } from '../policy/policy.ts';
import { remember, unique } from '../system/collections.ts';
import { remedyBack, traceBack } from './backtrack.ts';
import { type Contest, contest } from './contest.ts';
import { outcomesOf } from './outcomes.ts';
import { type Override, type Stage, STAGES } from './override.ts';
import { contributions } from './providers.ts';

type Stages = Record<Stage, Override[]>;

function byTarget(overrides: Override[]): Map<Target, Stages> {
  const index = new Map<Target, Stages>();
  for (const override of overrides.toSorted((a, b) => a.rank - b.rank)) {
    for (const target of override.targets) {
      remember(index, target, (): Stages => ({ operator: [], variables: [], cluster: [] }))[override.stage].push(
        override,
      );
    }
  }
  return index;
}

function passThrough(slot: Slot, stages: Stages | undefined): Contest[] {
  const contests: Contest[] = [];
  for (const stage of STAGES) {
    const result = stages && contest(stage, contests.at(-1)?.output ?? slot.image, slot, stages[stage]);
    if (result) contests.push(result);
  }
  return contests;
}

function resolved(slot: Slot, contests: Contest[]): ResolvedImage {
  const image = contests.at(-1)?.output ?? slot.image;
  const bids = contests.flatMap((stage) => stage.bids);
  const steps = bids.flatMap(({ override: { entry }, ...bid }): Step[] =>
    entry ? [{ entry, image: bid.image, won: !bid.lostTo }] : [],
  );
  const verbatim = bids.some(
    ({ override, lostTo }) => !lostTo && override.literal?.some((text) => image.includes(text)),
  );
  const blame = bids.find(({ override, lostTo }) => !lostTo && override.blame)?.override.blame?.(slot);
  return {
    slot,
    image,
    original: slot.original ?? slot.image,
    steps: [...(slot.steps ?? []), ...steps],
    ...(verbatim && { verbatim }),
    ...(blame && { blame }),
    trace: (offset) => traceBack(slot, contests, offset),
    remedy: (wanted) => remedyBack(slot, contests, wanted),
  };
}

/** An override is judged at its key, even if a variable gives its value. */
function atKey(outcome: Outcome): Outcome {
  const { entry } = outcome;
  return { ...outcome, entry: { ...entry, locate: async () => spotOfKey(await entry.locate()) } };
}

/** Applies the one override set to every image, and records which entries won, lost or matched nothing. */
export async function resolveImages(deployed: Deployed[], policy: Policy, tree: Tree): Promise<Resolution> {
  const given = await contributions({ deployed, targets: deployed.map(({ target }) => target), policy, tree });
  const overrides = given.flatMap((part) => part.overrides ?? []);
  const stages = byTarget(overrides);
  const slots = [...deployed, ...given].flatMap((part) => part.slots ?? []);
  const contests = new Map(slots.map((slot) => [slot, passThrough(slot, stages.get(slot.target))]));
  return {
    images: [...contests].map(([slot, passed]) => resolved(slot, passed)),
    outcomes: [...deployed.flatMap(({ outcomes }) => outcomes), ...outcomesOf(overrides, contests)].map(atKey),
    problems: given.flatMap((part) => part.problems ?? []),
    notes: unique(given.flatMap((part) => part.notes ?? [])),
  };
}
