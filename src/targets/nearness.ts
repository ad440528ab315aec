import type { Target } from '../model/target.ts';
import { lineageOf } from '../repo/paths.ts';
import { rootOf } from './target.ts';

/** A folder `flux-system` sets up the cluster of the folder that holds it. */
const folderOf = ({ cluster }: Target) => cluster?.replace(/\/flux-system$/, '');
const inOneCluster = (a: Target, b: Target): boolean => a.cluster === b.cluster || folderOf(a) === folderOf(b);

const countsFor = (holder: Target, target: Target): boolean =>
  rootOf(holder).dropped?.along.has(rootOf(target)) ?? true;

/** Whether a mirror set in `holder` applies to `target`: in its variant, and in its cluster if it has one. */
export const covers = (holder: Target, target: Target): boolean =>
  countsFor(holder, target) &&
  holder.variant === target.variant &&
  (holder.cluster === undefined || inOneCluster(holder, target));

/** Whether an object in `from` can refer to one in `holder`, which is so unless that is of another variant or cluster. */
export const sees = (from: Target, holder: Target): boolean =>
  countsFor(holder, from) &&
  (holder.variant === undefined || holder.variant === from.variant) &&
  (from.cluster === undefined || holder.cluster === undefined || inOneCluster(from, holder));

/** Higher is nearer: the target itself, then its variant, then its cluster, then the most folders in common. */
export function nearness(from: Target, to: Target): number {
  if (from === to) return 4e6;
  const folders = new Set(lineageOf(from.dir));
  const shared = lineageOf(to.dir).filter((dir) => folders.has(dir)).length + (from.dir === to.dir ? 0.5 : 0);
  return (from.variant === to.variant ? 2e6 : 0) + (inOneCluster(from, to) ? 1e6 : 0) + shared;
}

/** The items that are nearest to a target; all of them if they tie. */
export function nearestTo<T extends { target: Target }>(from: Target, items: T[]): T[] {
  const best = items.reduce((most, { target }) => Math.max(most, nearness(from, target)), -1);
  return items.filter(({ target }) => nearness(from, target) === best);
}

export const nearestSeen = <T extends { target: Target }>(from: Target, items: T[]): T | undefined =>
  nearestTo(
    from,
    items.filter(({ target }) => sees(from, target)),
  )[0];
