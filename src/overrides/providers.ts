import type { Resource, ResourceType } from '../model/resource.ts';
import { isOperatorOf } from '../policy/operator-schema.ts';
import type { Policy } from '../policy/policy.ts';
import { contributePolicyMirrors } from './mirrors/policy.ts';
import type { Contribute, Contribution, Held, Scene } from './override.ts';
import { contributeVariables } from './pipeline.ts';
import { isTigera, isTigeraOperator, TIGERA_MARKERS } from './tigera/kinds.ts';

interface Provider {
  /** The resources that it reads in place of the general finder. A provider without this always runs. */
  claims?(type: ResourceType, policy: Policy): boolean;
  /** The resources that it reads for the images of other targets. `markers` find their files without parsing. */
  shared?: { test(resource: Resource): boolean; markers: string[] };
  contribute(resources: Held[], scene: Scene): Contribution[] | Promise<Contribution[]>;
}

const lazily =
  (load: () => Promise<{ contribute: Contribute }>): Provider['contribute'] =>
  async (resources, scene) =>
    (await load()).contribute(resources, scene);

const isKnative = ({ group, kind }: ResourceType) =>
  group === 'operator.knative.dev' && (kind === 'KnativeServing' || kind === 'KnativeEventing');

const MIRROR_SETS = ['ImageDigestMirrorSet', 'ImageTagMirrorSet', 'ImageContentSourcePolicy'];
const isMirrorSet = ({ group, kind }: ResourceType) => group.endsWith('.openshift.io') && MIRROR_SETS.includes(kind);

/** Every source of overrides. An operator's module and tables are loaded only when one of its resources is there. */
const PROVIDERS: Provider[] = [
  { contribute: contributeVariables },
  { contribute: contributePolicyMirrors },
  { claims: isKnative, contribute: lazily(() => import('./knative/provider.ts')) },
  {
    claims: isTigera,
    shared: {
      test: (resource) => isTigera(resource) || isTigeraOperator(resource),
      markers: TIGERA_MARKERS,
    },
    contribute: lazily(() => import('./tigera/provider.ts')),
  },
  {
    claims: isMirrorSet,
    shared: { test: isMirrorSet, markers: MIRROR_SETS },
    contribute: lazily(() => import('./mirrors/openshift.ts')),
  },
  {
    claims: (type, policy) => policy.operators.some((operator) => isOperatorOf(operator, type)),
    contribute: lazily(() => import('./declared.ts')),
  },
];

export const claims = (type: ResourceType, policy: Policy): boolean =>
  PROVIDERS.some((provider) => provider.claims?.(type, policy));

/** Whether a resource bears on the images of other targets. */
export const isShared = (resource: Resource): boolean => PROVIDERS.some(({ shared }) => shared?.test(resource));

/** Fixed strings, one of which is in any file that declares a shared resource. */
export const sharedMarkers = (): string[] => PROVIDERS.flatMap(({ shared }) => shared?.markers ?? []);

export async function contributions(scene: Scene): Promise<Contribution[]> {
  const held = scene.deployed.flatMap(({ target, claimed }) => claimed.map((resource) => ({ ...resource, target })));
  const results = await Promise.all(
    PROVIDERS.map((provider) => {
      const claimed = (resource: Held) => provider.claims?.(resource, scene.policy);
      if (provider.claims && !held.some(claimed)) return [];
      const resources = held.filter((resource) => claimed(resource) || provider.shared?.test(resource));
      return provider.contribute(resources, scene);
    }),
  );
  return results.flat();
}
