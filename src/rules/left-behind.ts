import { registryOf } from '../images/name.ts';
import type { Problem, Resolution, ResolvedImage } from '../model/record.ts';
import { listsFor, type Policy } from '../policy/policy.ts';
import { groupBy, once, unique } from '../system/collections.ts';
import { mirrorLayout } from './mirror-layout.ts';
import { standingOf } from './standing.ts';

/** What these change is not the doing of a release or an operator's resource, so it shows no intent. */
const OUTSIDE_SOURCES = new Set(['policy', 'flux', 'openshift', 'containerd', 'k3s']);

/** The name that the group's own overrides give. */
const ownName = ({ slot, steps }: ResolvedImage): string =>
  steps.findLast((step) => step.won && !slot.steps?.includes(step) && !OUTSIDE_SOURCES.has(step.entry.source))?.image ??
  slot.image;

const countNames = (images: ResolvedImage[]): number => unique(images.map(({ original }) => original)).length;

function stayedBehind(image: ResolvedImage, moved: ResolvedImage[], wanted: () => string | undefined): Problem {
  const { target, resource, container, group } = image.slot;
  const destinations = unique(moved.map((other) => registryOf(ownName(other)))).join(' and ');
  return {
    rule: 'unreplaced-registry',
    message:
      `${image.image} still comes from ${registryOf(image.original)}, ` +
      `although the overrides of ${group} move ${countNames(moved)} images from there to ${destinations}.`,
    target,
    image: image.image,
    resource,
    container,
    detail: async () => ({ ...(await image.trace(0)), remedy: await image.remedy(wanted()) }),
  };
}

/** With no `allow`: a release's or operator resource's overrides move most of a registry's images, and this one stayed. */
export function leftBehind(resolution: Resolution, policy: Policy): Problem[] {
  const layout = once(() => mirrorLayout(resolution, policy));
  const candidates = resolution.images.filter(
    ({ slot }) => slot.group !== undefined && listsFor(policy, slot.target.variant).allow === undefined,
  );
  const groups = groupBy(candidates, ({ slot, original }) =>
    JSON.stringify([slot.target.key, slot.group, registryOf(original)]),
  );
  return [...groups.values()].flatMap((group) => {
    const registry = registryOf(group[0].original);
    const moved = group.filter((image) => registryOf(ownName(image)) !== registry);
    const stayed = group.filter((image) => registryOf(ownName(image)) === registry);
    if (registry === '' || registry.includes('$') || countNames(moved) <= countNames(stayed)) return [];
    return stayed
      .filter((image) => registryOf(image.image) === registry && standingOf(image, policy).is === 'allowed')
      .map((image) => stayedBehind(image, moved, () => layout()(image)));
  });
}
