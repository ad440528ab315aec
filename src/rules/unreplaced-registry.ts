import { hostLength, normalize, registryOf } from '../images/name.ts';
import { matchesPrefix } from '../policy/match.ts';
import { listsFor } from '../policy/policy.ts';
import { some } from '../report/wording.ts';
import type { ImageRule } from './image-rule.ts';

const SHOWN = 4;

const showList = (prefixes: string[]): string => (prefixes.length === 0 ? 'none' : some(prefixes, SHOWN));

function outside(image: string, allow: string[]): string {
  const registry = registryOf(image);
  // A chart that puts its own registry before the user's gives `docker.io/mirror.example.com/app`.
  const inner = normalize(image).slice(registry.length + 1);
  if (hostLength(inner) > 0 && allow.some((prefix) => matchesPrefix(inner, prefix))) {
    return `${image} comes from ${registry}: the allowed registry ${registryOf(inner)} is only a part of its path.`;
  }
  const partly = allow.some((prefix) => prefix.startsWith(`${registry}/`));
  return `${image} comes from ${partly ? `a path on ${registry} that` : `${registry}, which`} is not allowed (allowed: ${showList(allow)}).`;
}

export const unreplacedRegistry: ImageRule = ({ resolved, standing, policy, mirrored }) => {
  if (standing.is !== 'refused') return undefined;
  const { image, slot } = resolved;
  const { allow = [], deny } = listsFor(policy, slot.target.variant);
  const denied = deny.find((prefix) => matchesPrefix(image, prefix));
  return {
    rule: 'unreplaced-registry',
    message: denied ? `${image} comes from ${denied}, which the policy denies.` : outside(image, allow),
    offset: 0,
    remedy: () => resolved.remedy(mirrored()),
  };
};
