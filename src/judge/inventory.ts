import { optsOutOfVariables } from '../gitops/kinds.ts';
import { holdsNoImages } from '../images/find.ts';
import type { ResolvedImage } from '../model/record.ts';
import type { Rendering } from '../model/render.ts';
import type { ReportedImage, ReportedTarget } from '../model/report.ts';
import { showResource } from '../model/resource.ts';
import type { Target } from '../model/target.ts';
import { unique } from '../system/collections.ts';

const BUILT_IN_GROUP = /^[^.]*$|(?<!x-|\.sigs)\.k8s\.io$/;
/** It is read for its source, but also makes its operator pull Flux's controllers. */
const FLUX_OPERATOR_KIND = 'FluxInstance';

export function reportedImage({ slot, image, original, steps }: ResolvedImage, destination?: string): ReportedImage {
  const { target, resource, field, container, assumed } = slot;
  return {
    image,
    original,
    overrides: steps.filter(({ won }) => won).map(({ entry: { source, key, value } }) => ({ source, key, value })),
    target: target.name,
    variant: target.variant,
    cluster: target.cluster,
    resource: showResource(resource),
    field,
    container,
    assumed,
    destination,
  };
}

export const reportedTarget = (
  { name, spec, variant, cluster }: Target,
  { resources, failures = [], charts }: Rendering,
): ReportedTarget => ({
  name,
  kind: spec.kind,
  rendered: failures.length === 0 || resources.length > 0,
  variant,
  cluster,
  charts: charts?.length ? charts : undefined,
});

/** Custom kinds in which no image was found: an operator that we do not know may still pull some. */
export function unseenKinds({ resources }: Rendering): string[] {
  const custom = resources.filter((resource) => !BUILT_IN_GROUP.test(resource.group) && !holdsNoImages(resource));
  const silent = custom.filter(
    ({ kind, images, body }) =>
      images.length === 0 && (!body || kind === FLUX_OPERATOR_KIND || optsOutOfVariables(body)),
  );
  return unique(silent.map(({ kind, group }) => `${kind}.${group}`));
}
