import { normalize, parseName, registryOf } from '../images/name.ts';
import type { Resolution, ResolvedImage, Slot } from '../model/record.ts';
import { repositoryOf } from '../overrides/names.ts';
import { isAllowed, rewriteByPrefix } from '../policy/match.ts';
import type { Policy } from '../policy/policy.ts';
import type { Rewrite } from '../policy/schema.ts';
import { groupBy, once, unique, uniqueBy } from '../system/collections.ts';

/** A move that an override already makes, with the end that both repositories share taken off. */
interface Precedent extends Rewrite {
  slot: Slot;
  repository: string[];
}

function precedentOf({ slot, original, image }: ResolvedImage, policy: Policy): Precedent[] {
  if (original === image || registryOf(original) === registryOf(image)) return [];
  if (!parseName(repositoryOf(image)).valid || !isAllowed(policy, slot.target.variant, image)) return [];
  const repository = repositoryOf(original).split('/');
  const [from, to] = [[...repository], repositoryOf(image).split('/')];
  while (to.length > 1 && from.length > 0 && from.at(-1) === to.at(-1)) {
    from.pop();
    to.pop();
  }
  return [{ slot, repository, from: from.join('/'), to: to.join('/') }];
}

/** An empty `from` means that the mirror keeps each upstream host in its paths. */
const rewritten = (image: string, { from, to }: Rewrite): string | undefined =>
  from === '' ? `${to}/${normalize(image)}` : rewriteByPrefix(image, from, to);

function sharedLength(a: string[], b: string[]): number {
  const length = a.findIndex((segment, index) => segment !== b[index]);
  return length < 0 ? a.length : length;
}

const agreed = (names: (string | undefined)[]): string | undefined =>
  unique(names).length === 1 ? names[0] : undefined;

/** Follows the precedents whose repositories are nearest to the image's, if they agree. */
function byPrecedent(image: string, precedents: Precedent[]): string | undefined {
  const segments = repositoryOf(image).split('/');
  const fitting = precedents.flatMap((precedent) => {
    const name = rewritten(image, precedent);
    return name === undefined ? [] : { name, nearness: sharedLength(segments, precedent.repository) };
  });
  const nearest = fitting.reduce((most, { nearness }) => Math.max(most, nearness), 0);
  return agreed(fitting.filter(({ nearness }) => nearness === nearest).map(({ name }) => name));
}

/** Two hosts that share one prefix in the mirror show that it stands for any host. */
function forAnyHost(image: string, precedents: Precedent[]): string | undefined {
  const hosts = precedents.filter(({ from }) => from !== '' && !from.includes('/'));
  const to = agreed(hosts.map((precedent) => precedent.to));
  if (to === undefined || unique(hosts.map(({ from }) => from)).length < 2) return undefined;
  return rewriteByPrefix(image, registryOf(image), to);
}

const groupOf = ({ target, group }: Slot) => `${target.key} ${group ?? ''}`;
const NEAREST_FIRST = [
  groupOf,
  ({ target }: Slot) => target.key,
  ({ target }: Slot) => `${target.cluster} ${target.variant}`,
];

/**
 * Names an image's place in the mirror: by the policy's `mirrors`, else as the overrides of its release, its target or
 * its cluster move their images. Undefined where neither says.
 */
export function mirrorLayout(resolution: Resolution, policy: Policy): (image: ResolvedImage) => string | undefined {
  const mirrors = policy.mirrors.toSorted((a, b) => b.from.length - a.from.length);
  const circles = once(() => {
    const all = resolution.images.flatMap((image) => precedentOf(image, policy));
    return NEAREST_FIRST.map((keyOf) => {
      const distinct = uniqueBy(all, ({ slot, repository, to }) => JSON.stringify([keyOf(slot), repository, to]));
      return { keyOf, precedents: groupBy(distinct, ({ slot }) => keyOf(slot)) };
    });
  });

  function place({ image, slot }: ResolvedImage): string | undefined {
    const declared = mirrors.map((mirror) => rewritten(image, mirror)).find(Boolean);
    if (declared) return declared;
    const around = circles().map(({ keyOf, precedents }) => precedents.get(keyOf(slot)) ?? []);
    if (around.every(({ length }) => length === 0)) return undefined;
    if (around.flat().some(({ to }) => registryOf(`${to}/x`) === registryOf(image))) return undefined;
    return [byPrecedent, forAnyHost]
      .flatMap((infer) => around.map((precedents) => infer(image, precedents)))
      .find(Boolean);
  }

  return (resolved) => {
    const name = place(resolved);
    return name !== undefined && isAllowed(policy, resolved.slot.target.variant, name) ? name : undefined;
  };
}
