import { type Address, type Path, showPath } from '../model/place.ts';
import { detailAt, type Entry, type Problem, type Remedy, type Slot } from '../model/record.ts';
import { showResource } from '../model/resource.ts';
import type { Contribution, Held, Override, Scene } from './override.ts';

/** A chart's values drive the resources in it, so these belong to the release's group. */
export function groupOf(resource: Held, { deployed }: Scene): string {
  const { target } = resource;
  const siblings = target.spec.kind === 'chart' ? deployed.find((other) => other.target === target)?.slots : [];
  return siblings?.[0]?.group ?? showResource(resource);
}

type Supplied = Pick<Slot, 'image' | 'field' | 'container' | 'group' | 'assumed' | 'remedy'>;

/** An image that an operator supplies. It is written nowhere, so it is reported at the `block` that overrides it. */
export function operatorSlot(resource: Held, block: Path, supplied: Supplied): Slot {
  const { target, kind, name, namespace, locate } = resource;
  return { target, resource: { kind, name, namespace }, trace: detailAt(locate, block), bundled: true, ...supplied };
}

/** A new field goes into the file that has `beside`: an overlay's patch, and not the base that other overlays share. */
async function addressOf({ locate }: Held, path: Path, beside?: Path): Promise<Address | undefined> {
  const own = await locate(path);
  const other = beside && !own.exact ? await locate(beside) : undefined;
  const isResource = other?.exact && other.address && showPath(other.address.path) === showPath(beside ?? []);
  return isResource && other.address ? { ...other.address, path } : own.address;
}

export async function setField(resource: Held, path: Path, value: string | undefined, beside?: Path): Promise<Remedy> {
  const address = await addressOf(resource, path, beside);
  return {
    advice: `Set ${showPath(path)} of ${showResource(resource)}${value === undefined ? '' : ` to ${value}`}.`,
    edits: address && value !== undefined ? [{ ...address, action: 'set', value }] : [],
  };
}

/** An entry that can reach no image. */
export const deadOverride = ({ target }: Held, entry: Entry, why: string): Override => ({
  entry,
  stage: 'operator',
  rank: 0,
  targets: [],
  rewrite: () => [],
  judged: { target, idle: { state: 'dead', why } },
});

/** Says, on its line and among the report's notes, that images were judged by a table that may not be theirs. */
export function assumption(
  resource: Held,
  path: Path,
  message: string,
): Required<Pick<Contribution, 'problems' | 'notes'>> {
  const problem: Problem = {
    rule: 'unresolved-image',
    atMost: 'warning',
    message,
    target: resource.target,
    subject: `${showResource(resource)} ${showPath(path)}`,
    detail: detailAt(resource.locate, path),
  };
  return { problems: [problem], notes: [message] };
}

export const joined = (...parts: Contribution[]): Contribution => ({
  slots: parts.flatMap(({ slots }) => slots ?? []),
  overrides: parts.flatMap(({ overrides }) => overrides ?? []),
  problems: parts.flatMap(({ problems }) => problems ?? []),
  notes: parts.flatMap(({ notes }) => notes ?? []),
});
