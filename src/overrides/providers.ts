import type { Resource, ResourceType } from '../model/resource.ts';
import { isOperatorOf } from '../policy/operator-schema.ts';
import type { Policy } from '../policy/policy.ts';
import { contributePolicyMirrors } from './mirrors/policy.ts';
import type { Contribute, Contribution, Held, Scene } from './override.ts';
import { contributeVariables } from './pipeline.ts';
import { isMirrorSet } from './shared.ts';
import { isTigera, isTigeraOperator } from './tigera/kinds.ts';

interface Provider {
  /** The resources that it reads in place of the general finder. A provider without this always runs. */
  claims?(type: ResourceType, policy: Policy): boolean;
  /** Others that it reads. Those that bear on the images of other targets are listed in shared.ts too. */
  reads?(resource: Resource): boolean;
  contribute(resources: Held[], scene: Scene): Contribution[] | Promise<Contribution[]>;
}

const lazily =
  (load: () => Promise<{ contribute: Contribute }>): Provider['contribute'] =>
  async (resources, scene) =>
    (await load()).contribute(resources, scene);

const isKnative = ({ group, kind }: ResourceType) =>
  group === 'operator.knative.dev' && (kind === 'KnativeServing' || kind === 'KnativeEventing');

/** Every source of overrides. An operator's module and tables are loaded only when one of its resources is there. */
const PROVIDERS: Provider[] = [
  { contribute: contributeVariables },
  { contribute: contributePolicyMirrors },
  { claims: isKnative, contribute: lazily(() => import('./knative/provider.ts')) },
  { claims: isTigera, reads: isTigeraOperator, contribute: lazily(() => import('./tigera/provider.ts')) },
  { claims: isMirrorSet, contribute: lazily(() => import('./mirrors/openshift.ts')) },
  {
    claims: (type, policy) => policy.operators.some((operator) => isOperatorOf(operator, type)),
    contribute: lazily(() => import('./declared.ts')),
  },
];

export const claims = (type: ResourceType, policy: Policy): boolean =>
  PROVIDERS.some((provider) => provider.claims?.(type, policy));

export async function contributions(scene: Scene): Promise<Contribution[]> {
  const held = scene.deployed.flatMap(({ target, claimed }) => claimed.map((resource) => ({ ...resource, target })));
  const results = await Promise.all(
    PROVIDERS.map((provider) => {
      const claimed = (resource: Held) => provider.claims?.(resource, scene.policy);
      if (provider.claims && !held.some(claimed)) return [];
      const resources = held.filter((resource) => claimed(resource) || provider.reads?.(resource));
      return provider.contribute(resources, scene);
    }),
  );
  return results.flat();
}
