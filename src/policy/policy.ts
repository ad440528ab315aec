import type { Locator } from '../model/place.ts';
import type { Tree } from '../model/tree.ts';
import type { PolicyFile } from './schema.ts';

export interface Policy extends PolicyFile {
  /** The policy's path in the repository; absent when there is none. */
  file?: string;
  locate: Locator;
  /** The revision that it comes from, in which the files that it names are read. */
  tree(): Tree;
}

/** The lists that apply to a variant's targets. Its `allow` and `deny` replace the policy's. */
export function listsFor(policy: Policy, variant: string | undefined): { allow?: string[]; deny: string[] } {
  const own = variant === undefined ? undefined : policy.variants[variant];
  return { allow: own?.allow ?? policy.allow, deny: own?.deny ?? policy.deny };
}
