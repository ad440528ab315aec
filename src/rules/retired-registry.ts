import { normalize, splitName } from '../images/name.ts';
import { isAllowed, rewriteByPrefix } from '../policy/match.ts';
import type { ImageRule } from './image-rule.ts';
import { RETIRED } from './retired-registries.ts';

export const retiredRegistry: ImageRule = ({ resolved, standing, policy }) => {
  if (standing.is === 'invalid') return undefined;
  const { image, slot } = resolved;
  const full = normalize(image);
  const retired = RETIRED.find(({ prefix }) => full.startsWith(`${prefix}/`));
  if (!retired) return undefined;
  const { tag = 'latest', digest } = splitName(image);
  if (retired.keepsLatest && tag === 'latest' && digest === undefined) return undefined;

  const successor = retired.movedTo && rewriteByPrefix(image, retired.prefix, retired.movedTo);
  // A fix must not move an image to where the policy refuses it.
  const fixable = successor && isAllowed(policy, slot.target.variant, successor);
  return {
    rule: 'retired-registry',
    message: `${image} comes from ${retired.prefix}, which ${retired.state}. ${retired.advice}`,
    offset: 0,
    ...(fixable && { remedy: () => resolved.remedy(successor) }),
  };
};
