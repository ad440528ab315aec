import type { Rendering } from '../../model/render.ts';
import type { ChartSpec, Target } from '../../model/target.ts';
import { someTemplate } from '../../probe/helm/literals.ts';
import { explainRelease } from '../../probe/helm/rendering.ts';
import { type Release, scanRelease } from './release.ts';

const ON_UPGRADE = /Release\.IsUpgrade|not \(?[$\w]*\.Release\.IsInstall/;

const mayDiffer = ({ chart }: Release): boolean =>
  someTemplate(chart, (text) => ON_UPGRADE.test(text) && text.includes('image:'));

/** Adds the images that only `helm upgrade` pulls, such as a migration's. */
export async function withUpgrade(
  release: Release,
  spec: ChartSpec,
  target: Target,
  installed: Rendering,
): Promise<Rendering> {
  if (!mayDiffer(release)) return installed;
  const onlyInstalled = (because: string): Rendering => ({
    ...installed,
    notes: [`The chart ${release.chart.name} ${because}, so only the images of its first install were judged.`],
  });
  const upgrade = { ...release, flags: [...release.flags, '--is-upgrade'] };
  const result = await scanRelease(upgrade);
  if ('refused' in result) return onlyInstalled('does not render as an upgrade');
  const known = new Set(installed.resources.flatMap(({ images }) => images.map(({ image }) => image)));
  const isNew = ({ image }: { image: string }) => !known.has(image);
  if (!result.resources.some(({ images }) => images.some(isNew))) return installed;
  // A post-renderer is given one output.
  if (spec.postRenderers?.length) return onlyInstalled('pulls further images on an upgrade, behind a post-renderer');
  const added = (await explainRelease(upgrade, target, result.resources)).resources
    .filter(({ images }) => images.some(isNew))
    .map((resource) => ({
      ...resource,
      body: undefined,
      images: resource.images.filter(isNew),
      slots: resource.slots.filter(isNew),
    }));
  return { ...installed, resources: [...installed.resources, ...added] };
}
