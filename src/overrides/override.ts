import type { Locator, Path } from '../model/place.ts';
import type { Deployed, Entry, Outcome, Problem, Slot } from '../model/record.ts';
import type { Claimed } from '../model/resource.ts';
import type { Target } from '../model/target.ts';
import type { Tree } from '../model/tree.ts';
import type { Policy } from '../policy/policy.ts';

/** A name passes through each stage once. Variables follow the operator, because its fields may hold them too. */
export const STAGES = ['operator', 'variables', 'cluster'] as const;
export type Stage = (typeof STAGES)[number];

/** Text that takes the place of the characters from `start` up to `end`. */
export interface Splice {
  start: number;
  end: number;
  text: string;
  /** How many characters at the end of `text` come from the name, not from the override. */
  kept?: number;
}

export type Verdict = Pick<Outcome, 'state' | 'why' | 'related' | 'remedy'>;

export interface NamedFor {
  slot: Slot;
  missed: Verdict;
}

/** One member of the override set. */
export interface Override {
  /** Absent for a rewrite that the name itself asks for, such as a variable's default. */
  entry?: Entry;
  stage: Stage;
  /** Of two overrides in a stage that want the same characters, the lower rank wins, and then the earlier one. */
  rank: number;
  /** The targets whose images it is offered. */
  targets: Target[];
  /** Empty if it does not match. */
  rewrite(image: string, slot: Slot): Splice[];
  /** Placeholders that it is known to leave as they are. */
  literal?: string[];
  /** A sentence on what it did, for a name that is invalid after it. */
  blame?(slot: Slot): string;
  /** How to read what became of it. Without this it may lose or match nothing, and nobody is told. */
  judged?: {
    target: Target;
    /** If it matched nothing. */
    idle: Verdict;
    /** In place of `shadowed`, if it is meant to give way. */
    outranked?: Verdict;
    /** In place of `live`, if it won but the slot that it is named for is given no other name. */
    namedFor?: NamedFor;
  };
}

/** All that a provider does: it resolves nothing itself. */
export interface Contribution {
  /** The images that an operator adds. */
  slots?: Slot[];
  overrides?: Override[];
  problems?: Problem[];
  notes?: string[];
}

/** A claimed resource and the target that deploys it. */
export interface Held extends Claimed {
  target: Target;
}

export interface Scene {
  deployed: Deployed[];
  targets: Target[];
  policy: Policy;
  tree: Tree;
}

export type Contribute = (resources: Held[], scene: Scene) => Contribution[];

export const entryAt = (source: string, key: string, value: string, locate: Locator, path: Path): Entry => ({
  source,
  key,
  value,
  locate: () => locate(path),
});

export const wholeName = (image: string, text: string): Splice => ({ start: 0, end: image.length, text });

export function applySplices(image: string, splices: Splice[]): string {
  let result = '';
  let position = 0;
  for (const { start, end, text } of splices.toSorted(inOrder)) {
    result += image.slice(position, start) + text;
    position = end;
  }
  return result + image.slice(position);
}

export const inOrder = (a: Splice, b: Splice): number => a.start - b.start || a.end - b.end;

export function commonSuffixLength(a: string, b: string): number {
  let length = 0;
  while (length < Math.min(a.length, b.length) && a.at(-1 - length) === b.at(-1 - length)) length++;
  return length;
}
