import { splitName } from '../../images/name.ts';
import { listAt, showResource, stringAt } from '../../model/resource.ts';
import { assumption } from '../operator.ts';
import type { Contribution, Held, Scene } from '../override.ts';
import { afterPipeline } from '../pipeline.ts';
import { containersOf } from './kinds.ts';
import { Release, type Variant, VERSIONS } from './release.ts';

export interface Running {
  release: Release;
  /** Whether the release is a guess. */
  assumed: boolean;
  /** What the report must say about the guess. */
  doubt: Contribution;
}

export function envOf(operator: Held | undefined, name: string): string | undefined {
  const variables = containersOf(operator?.body).flatMap((container) => listAt(container, 'env'));
  return stringAt(
    variables.find((variable) => stringAt(variable, 'name') === name),
    'value',
  );
}

/** The best evidence first: the operator's tag, then the variable that the chart sets beside a digest. */
function writtenVersion(base: Held, operator: Held | undefined, scene: Scene): string | undefined {
  const images = containersOf(operator?.body).map((container) => stringAt(container, 'image') ?? '');
  return [...images.map((image) => splitName(image).tag), envOf(operator, 'TIGERA_OPERATOR_INIT_IMAGE_VERSION')]
    .map((tag) => /^v?(\d+\.\d+\.\d+)/.exec(afterPipeline(tag ?? '', base.target, scene.policy))?.[1])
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
