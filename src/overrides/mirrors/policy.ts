import type { Path } from '../../model/place.ts';
import type { Target } from '../../model/target.ts';
import { rewriteByPrefix } from '../../policy/match.ts';
import type { Policy } from '../../policy/policy.ts';
import type { Rewrite } from '../../policy/schema.ts';
import { type Contribution, entryAt, type Override, type Scene } from '../override.ts';
import { type Mirror, mirrorOverride } from './mirror.ts';

const rewriteMirror = ({ from, to }: Rewrite, policy: Policy, path: Path): Mirror => ({
  entry: entryAt('policy', from, to, policy.locate, [...path, 'to']),
  specificity: from.length,
  rename: (image) => rewriteByPrefix(image, from, to),
});

async function overridesOf({ policy, targets, tree }: Scene, variant?: string): Promise<Override[]> {
  const ofVariant = variant !== undefined;
  const listed = (ofVariant ? policy.variants[variant] : policy)?.overrides ?? [];
  const covered: Target[] = ofVariant ? targets.filter((target) => target.variant === variant) : targets;
  const mirrors: Mirror[] = [];
  for (const [index, item] of listed.entries()) {
    const path = [...(ofVariant ? ['variants', variant] : []), 'overrides', index];
    if ('from' in item) {
      mirrors.push(rewriteMirror(item, policy, path));
    } else {
      const { fileMirrors } = await import('./files.ts');
      mirrors.push(...(await fileMirrors(item.file, tree, () => policy.locate([...path, 'file']))));
    }
  }
  return mirrors.map((mirror) => mirrorOverride(mirror, covered, ofVariant));
}

/** The policy's `overrides`, and those of each variant. */
export async function contributePolicyMirrors(_resources: unknown, scene: Scene): Promise<Contribution[]> {
  const contributions: Contribution[] = [];
  for (const variant of [undefined, ...Object.keys(scene.policy.variants)]) {
    contributions.push({ overrides: await overridesOf(scene, variant) });
  }
  return contributions;
}
