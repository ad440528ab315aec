import { declaresTargets, isReferent } from '../gitops/kinds.ts';
import { substituted } from '../gitops/substitute.ts';
import { below } from '../model/place.ts';
import type { Slot } from '../model/record.ts';
import type { Rendering } from '../model/render.ts';
import type { Claimed } from '../model/resource.ts';
import type { Target, Variable } from '../model/target.ts';
import type { Policy } from '../policy/policy.ts';
import { remember } from '../system/collections.ts';
import type { Side } from './side.ts';

/** A resource whose body was kept, with the images that the finder saw in it. */
export type Kept = Claimed & { slots: Slot[] };

const keptOf = new WeakMap<Rendering, Kept[]>();

function variablesOf(policy: Policy, variant: string | undefined): Record<string, Variable> {
  const listed = (variables: Record<string, string> = {}, prefix: string[]) =>
    Object.entries(variables).map(([name, value]) => [
      name,
      { value, at: below(policy.locate, [...prefix, 'variables', name]) },
    ]);
  const ofVariant = variant === undefined ? [] : listed(policy.variants[variant]?.variables, ['variants', variant]);
  return Object.fromEntries([...listed(policy.variables, []), ...ofVariant]);
}

/** A pipeline's variable may stand in a chart's version or a path. One that the policies disagree on stays as written. */
function pipelineVariables({ policies }: Side, variant: string | undefined): Record<string, Variable> | undefined {
  const [own, ...others] = policies.map((policy) => variablesOf(policy, variant));
  const agreed = Object.entries(own!).filter(([name, { value }]) =>
    others.every((other) => other[name]?.value === value),
  );
  return agreed.length > 0 ? Object.fromEntries(agreed) : undefined;
}

/** The kept resources as the cluster gets them. */
export function keptObjects(side: Side, target: Target, rendering: Rendering): Kept[] {
  return remember(keptOf, rendering, () =>
    rendering.resources.flatMap(({ group, kind, name, namespace, body, locate, slots }) => {
      if (!body) return [];
      const object = { group, kind, name, namespace, body, locate };
      const pipeline =
        declaresTargets(object) || isReferent(object) ? pipelineVariables(side, target.variant) : undefined;
      const variables = (pipeline ?? target.variables) && { ...target.variables, ...pipeline };
      return [{ ...(variables ? substituted(object, variables) : object), slots }];
    }),
  );
}
