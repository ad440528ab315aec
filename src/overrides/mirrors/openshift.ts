import * as v from 'valibot';
import { hostLength, splitName } from '../../images/name.ts';
import { showResource } from '../../model/resource.ts';
import { isWithin } from '../../repo/paths.ts';
import { type Contribute, type Contribution, entryAt, type Held, type Scene } from '../override.ts';
import { covers } from '../../targets/nearness.ts';
import { isDiscovered } from '../../targets/target.ts';
import { fields, listOf, readSpec, text, unlessRefused } from '../shape.ts';
import { mirrorOverride } from './mirror.ts';

const KINDS: Record<
  string,
  { list: 'imageDigestMirrors' | 'imageTagMirrors' | 'repositoryDigestMirrors'; byDigest: boolean }
> = {
  ImageDigestMirrorSet: { list: 'imageDigestMirrors', byDigest: true },
  ImageTagMirrorSet: { list: 'imageTagMirrors', byDigest: false },
  ImageContentSourcePolicy: { list: 'repositoryDigestMirrors', byDigest: true },
};

const items = listOf(fields({ source: text, mirrors: listOf(text), mirrorSourcePolicy: v.nullish(text) }));

/** How much of a name a source stands for: whole segments, or with `*.` the whole host. */
function matchedLength(source: string, image: string): number | undefined {
  if (source.startsWith('*.')) {
    const length = hostLength(image);
    return image.slice(0, length).endsWith(source.slice(1)) ? length : undefined;
  }
  return image.startsWith(source) && isWithin(splitName(image).repository, source) ? source.length : undefined;
}

function contributeOne(resource: Held, { targets }: Scene): Contribution {
  const { list, byDigest } = KINDS[resource.kind] as (typeof KINDS)[string];
  const listed = readSpec(fields({ [list]: items }), resource)[list] ?? [];
  const holder = resource.target;
  const covered = targets.filter((target) => covers(holder, target));
  const overrides = listed.flatMap(({ source, mirrors: [mirror] }, index) => {
    if (mirror === undefined) return [];
    const rename = (image: string) => {
      const length = matchedLength(source, image);
      return length !== undefined && image.includes('@') === byDigest ? mirror + image.slice(length) : undefined;
    };
    const key = `${source} of ${showResource(resource)}`;
    const entry = entryAt('openshift', key, mirror, resource.locate, ['spec', list, index, 'mirrors', 0]);
    return [mirrorOverride({ entry, specificity: source.replace('*', '').length, rename }, covered)];
  });
  const fallsBack = listed.some(({ mirrorSourcePolicy }) => mirrorSourcePolicy !== 'NeverContactSource');
  const note = `Under ${showResource(resource)}, nodes still try the source when no mirror has an image.`;
  const isAssumed = isDiscovered(holder) && holder.cluster === undefined && covered.some(({ parent }) => parent);
  const assumed = `No GitOps object deploys ${showResource(resource)} in ${holder.name}. It is assumed to be on every cluster; if it is not, delete or exclude it.`;
  return { overrides, notes: [...(fallsBack ? [note] : []), ...(isAssumed ? [assumed] : [])] };
}

/** OpenShift's mirror sets. An image is judged by the first mirror, which is the one that nodes try first. */
export const contribute: Contribute = (resources, scene) =>
  resources.map((resource) => unlessRefused(() => contributeOne(resource, scene)));
