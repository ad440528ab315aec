import { placeOf, showPath } from '../../model/place.ts';
import type { Remedy } from '../../model/record.ts';
import type { RenderedResource } from '../../model/render.ts';
import { type ResourceId, showResource } from '../../model/resource.ts';
import { fieldsMatching, type ImageEntry, isReached, resultOn } from './entry.ts';
import { type Passer, pointingAt, turnOf, type Verdict } from './passers.ts';
import type { Image } from './traced.ts';

const NOT_REACHED = 'the entry does not reach this field';

const why = (name: string, field: string, resource: ResourceId): string =>
  `${name} is in ${field} of ${showResource(resource)}, but an images entry changes only the image of containers ` +
  'and init containers, and the fields that `configurations` names.';

async function moveByHand(entry: ImageEntry, { slot }: Image): Promise<Remedy> {
  const { advice, edits } = await slot.remedy(resultOn(entry, slot.image));
  const { address } = await entry.locate([]);
  return {
    advice: `${advice} Then remove the entry.`,
    edits: address && edits.length > 0 ? [...edits, { ...address, action: 'remove' }] : [],
  };
}

/** The entry names an image in a field that Kustomize leaves alone. */
export function imageOutOfReach(entry: ImageEntry, passers: Passer[]): Verdict | undefined {
  const named = ({ met, slot }: Passer) => entry.matches(met) || entry.matches(slot.image);
  const passer = passers.find((each) => named(each) && !(each.history && isReached(each.history.route)));
  if (!passer) return undefined;
  const { slot } = passer;
  return {
    state: 'dead',
    why: why(slot.image, slot.field, slot.resource),
    related: pointingAt(slot, NOT_REACHED),
    remedy: () => moveByHand(entry, passer),
  };
}

/** The entry names an image that an overlay or a later Component brings in, after the entry has had its turn. */
export function imageAddedLater(entry: ImageEntry, images: Image[]): Verdict | undefined {
  for (const image of images) {
    const { history, slot } = image;
    const first = history?.line.find(({ value }) => entry.matches(value));
    if (!history || !first || first.change < turnOf(entry, history.subject)) continue;
    const later = first.by.layer === entry.layer ? 'A later step' : first.by.layer.name;
    return {
      state: 'dead',
      why: `${later} brings in ${first.value} where the entry does not see it: an entry acts only on what is there before it.`,
      related: pointingAt(slot, `the image is ${slot.image}`),
      remedy: () => moveByHand(entry, image),
    };
  }
  return undefined;
}

/** The entry names what a HelmRelease or an operator's resource only passes on, after Kustomize is done. */
export function settingOutOfReach(entry: ImageEntry, resources: RenderedResource[]): Verdict | undefined {
  for (const resource of resources) {
    const [path] = resource.kind === 'Secret' ? [] : fieldsMatching(entry, resource.body);
    if (!path) continue;
    return {
      state: 'dead',
      why: why(entry.name, showPath(path), resource),
      related: async () => [{ ...placeOf(await resource.locate(path)), message: NOT_REACHED }],
      remedy: async () => ({ advice: `Change ${showPath(path)} itself, and remove the entry.`, edits: [] }),
    };
  }
  return undefined;
}
