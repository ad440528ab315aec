import { splitName } from '../../images/name.ts';
import { firstPlaceholder } from '../../images/placeholder.ts';
import type { Problem, Slot } from '../../model/record.ts';
import { showResource } from '../../model/resource.ts';
import { groupBy } from '../../system/collections.ts';
import { nearest } from '../../system/nearest.ts';
import { deadOverride } from '../operator.ts';
import { entryAt, type Held, type Override, type Verdict } from '../override.ts';
import { fields, listOf, readSpec, Refusal, text } from '../shape.ts';
import type { Component } from './components.ts';
import { componentOf, type Variant } from './release.ts';
import type { Running } from './version.ts';

const specSchema = fields({ images: listOf(fields({ image: text, digest: text })) });

export interface ImageSet {
  resource: Held;
  images: { image: string; digest: string }[];
  /** False if it is for a release that the table lacks, whose keys may differ. */
  certain: boolean;
}

function validate({ resource, images, certain }: ImageSet, { release }: Running): void {
  const keys = release.imageSetKeys();
  for (const [index, { image, digest }] of images.entries()) {
    const refuse = (field: string, reason: string) => new Refusal(resource, ['spec', 'images', index, field], reason);
    if (certain && !keys.includes(image)) {
      const meant = keys.find((key) => image.includes(`/${key}`)) ?? nearest(image, keys);
      const reason = `operator v${release.version} knows no image ${image}, and so deploys nothing`;
      throw refuse('image', meant ? `${reason}; write ${meant}` : reason);
    }
    if (!digest.startsWith('sha256:') && firstPlaceholder(digest)?.offset !== 0) {
      throw refuse('digest', `the digest of ${image} does not start with sha256:, so the operator deploys nothing`);
    }
  }
}

/** The ImageSet that the operator uses, if any. Once one is named for the variant, there is no falling back to tags. */
export function chooseImageSet(sets: Held[], variant: Variant, running: Running): ImageSet | undefined {
  const wanted = running.release.imageSetName(variant);
  const candidates = sets.filter(({ name }) => name.startsWith(variant));
  const resource = candidates.find(({ name }) => name === wanted) ?? candidates.at(-1);
  if (!resource) return undefined;
  const certain = resource.name === wanted;
  if (!certain && !running.assumed) {
    const reason = `operator v${running.release.version} deploys nothing until there is an ImageSet named ${wanted}`;
    throw new Refusal(resource, ['metadata', 'name'], reason);
  }
  const set = { resource, images: readSpec(specSchema, resource).images, certain };
  validate(set, running);
  return set;
}

export const lacks = (set: ImageSet | undefined, { key }: Component): boolean =>
  set !== undefined && !set.images.some(({ image }) => image === key);

export function missingKeys(set: ImageSet, components: Component[]): Problem[] {
  const { resource, certain } = set;
  const missing = groupBy(
    components.filter((component) => lacks(set, component)),
    ({ key }) => key,
  );
  return [...missing].map(([key, users]) => ({
    rule: 'incomplete-override',
    message:
      `${showResource(resource)} has no entry for ${key}, so the operator does not deploy the ${users[0].owner}.` +
      (users.some(({ runs }) => runs) ? '' : ' It looks that image up even though it would not run.'),
    target: resource.target,
    subject: `${showResource(resource)} ${key}`,
    atMost: certain ? undefined : 'warning',
    detail: async () => ({
      spot: await resource.locate(['spec', 'images']),
      related: [],
      remedy: { advice: `Add ${key} with its digest to spec.images.`, edits: [] },
    }),
  }));
}

/** An entry that nothing looks up is harmless, unless it stands where the other variant's is needed. */
function whenUnused(key: string, set: ImageSet, components: Component[]): Verdict {
  const needed = components.find(
    (component) => lacks(set, component) && componentOf(component.key) === componentOf(key),
  );
  return needed
    ? { state: 'dead', why: `This variant does not look up ${key}. Did you mean ${needed.key}?` }
    : { state: 'dormant', why: 'No component that runs has that image.' };
}

export function digestOverrides(set: ImageSet, components: Component[], slots: Map<Slot, Component>): Override[] {
  const { resource, images } = set;
  return images.map(({ image: key, digest }, index) => {
    const idle = whenUnused(key, set, components);
    const path = ['spec', 'images', index, idle.state === 'dead' ? 'image' : 'digest'];
    return {
      entry: entryAt('tigera', `${key} of ${showResource(resource)}`, digest, resource.locate, path),
      stage: 'operator',
      rank: index,
      targets: [...slots.keys()].slice(0, 1).map(({ target }) => target),
      rewrite: (image, slot) =>
        slots.get(slot)?.key === key
          ? [{ start: splitName(image).repository.length, end: image.length, text: `@${digest}` }]
          : [],
      judged: { target: resource.target, idle },
    };
  });
}

/** An ImageSet that no Installation uses, while one runs by tag. */
export const ignoredImageSet = (resource: Held, wanted: string): Override =>
  deadOverride(
    resource,
    entryAt('tigera', 'ImageSet', resource.name, resource.locate, ['metadata', 'name']),
    `The operator looks for an ImageSet named ${wanted}; it ignores this one and runs by tag.`,
  );
