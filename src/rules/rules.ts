import type { Problem, Resolution } from '../model/record.ts';
import type { Policy } from '../policy/policy.ts';
import { imageCollision } from './image-collision.ts';
import { type ImageRule, problemAbout } from './image-rule.ts';
import { incompleteOverride } from './incomplete-override.ts';
import { ineffectiveOverride } from './ineffective-override.ts';
import { invalidImage } from './invalid-image.ts';
import { leftBehind } from './left-behind.ts';
import { mirrorLayout } from './mirror-layout.ts';
import { missingDigest } from './missing-digest.ts';
import { mutableTag } from './mutable-tag.ts';
import { retiredRegistry } from './retired-registry.ts';
import { standingOf } from './standing.ts';
import { unreplacedRegistry } from './unreplaced-registry.ts';
import { unresolvedImage } from './unresolved-image.ts';

type Rule = (resolution: Resolution, policy: Policy) => Problem[] | Promise<Problem[]>;

const eachImage =
  (...rules: ImageRule[]): Rule =>
  (resolution, policy) => {
    const layout = mirrorLayout(resolution, policy);
    return resolution.images.flatMap((resolved) => {
      const judged = { resolved, policy, standing: standingOf(resolved, policy), mirrored: () => layout(resolved) };
      return rules.flatMap((rule) => rule(judged) ?? []).map((objection) => problemAbout(resolved, objection));
    });
  };

const ALL_RULES: Rule[] = [
  eachImage(invalidImage, unresolvedImage, unreplacedRegistry, retiredRegistry, mutableTag, missingDigest),
  leftBehind,
  ineffectiveOverride,
  incompleteOverride,
  imageCollision,
];

/** What the providers and all rules object to, whatever severity the policy gives it. */
export async function judge(resolution: Resolution, policy: Policy): Promise<Problem[]> {
  const problems = await Promise.all(ALL_RULES.map(async (rule) => rule(resolution, policy)));
  return [...resolution.problems, ...problems.flat()];
}
