import { splitName } from '../../images/name.ts';
import { listAt, showResource, stringAt } from '../../model/resource.ts';
import { assumption } from '../operator.ts';
import type { Contribution, Held, Scene } from '../override.ts';
import { policyVariables } from '../pipeline.ts';
import { nearestSeen } from '../../targets/nearness.ts';
import { substitute } from '../variables.ts';
import { Release, type Variant, VERSIONS } from './release.ts';

const CONTAINERS = ['spec', 'template', 'spec', 'containers'];

export interface Running {
  release: Release;
  /** Whether the release is a guess. */
  assumed: boolean;
  /** What the report must say about the guess. */
  doubt: Contribution;
}

export function envOf(operator: Held | undefined, name: string): string | undefined {
  const variables = listAt(operator?.body, ...CONTAINERS).flatMap((container) => listAt(container, 'env'));
  return stringAt(
    variables.find((variable) => stringAt(variable, 'name') === name),
    'value',
  );
}

/** Under a Deployment of another name, the operator is known by its image. */
function imageOfOperator(base: Held, { deployed }: Scene): string {
  const slots = deployed
    .flatMap((part) => part.slots)
    .filter(({ image }) => /(?:^|\/)tigera\/operator[:@]/.test(image));
  return nearestSeen(base.target, slots)?.image ?? '';
}

/** The best evidence first: the operator's tag, then the variable that the chart sets beside a digest. */
function writtenVersion(base: Held, operator: Held | undefined, scene: Scene): string | undefined {
  const images = operator
    ? listAt(operator.body, ...CONTAINERS).map((container) => stringAt(container, 'image') ?? '')
    : [imageOfOperator(base, scene)];
  const variables = policyVariables(scene.policy, base.target.variant);
  return [...images.map((image) => splitName(image).tag), envOf(operator, 'TIGERA_OPERATOR_INIT_IMAGE_VERSION')]
    .map((tag) => /^v?(\d+\.\d+\.\d+)/.exec(substitute(tag ?? '', (name) => variables.get(name)?.value))?.[1])
    .find((version) => version !== undefined);
}

/** Which release of the operator runs an Installation. */
export function runningRelease(
  base: Held,
  operator: Held | undefined,
  sets: Held[],
  variant: Variant,
  scene: Scene,
): Running {
  const written = writtenVersion(base, operator, scene);
  if (written !== undefined) {
    const release = new Release(written);
    const assumed = release.version !== written;
    const message = `Tigera operator v${written} is not in the table; the images of v${release.version} are assumed.`;
    return { release, assumed, doubt: assumed ? assumption(base, ['spec'], message) : {} };
  }

  const releases = VERSIONS.map((version) => new Release(version));
  const expected = releases.findLast((release) => sets.some(({ name }) => name === release.imageSetName(variant)));
  const release = expected ?? (releases.at(-1) as Release);
  const message =
    `No Deployment tells the version of the Tigera operator that runs ${showResource(base)}; ` +
    `the images of v${release.version} are assumed${expected ? ', as its ImageSet suggests' : ''}.`;
  return { release, assumed: true, doubt: assumption(base, ['spec'], message) };
}
