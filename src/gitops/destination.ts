import type { Target } from '../model/target.ts';

/** The cluster of a target that an object in `parent` declares. */
export function clusterOf(destination: string | undefined, { cluster }: Target): string | undefined {
  if (destination === undefined) return cluster;
  return destination.includes('://') ? destination : `${cluster} → ${destination}`;
}
