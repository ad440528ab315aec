import { splitName } from '../images/name.ts';
import { placeOf } from '../model/place.ts';
import type { Problem, Resolution, ResolvedImage, Slot } from '../model/record.ts';
import { showResource } from '../model/resource.ts';
import { programOf, repositoryOf } from '../overrides/names.ts';
import { groupBy, unique } from '../system/collections.ts';

const Move = { none: 0, mirrored: 1, replaced: 2 };

/** Judged before the cluster's mirrors, which move every user of a repository alike. */
function moveOf({ slot, original }: ResolvedImage): number {
  if (repositoryOf(slot.image) === repositoryOf(original)) return Move.none;
  return programOf(slot.image).endsWith(programOf(original).replace(/^\/library\//, '/'))
    ? Move.mirrored
    : Move.replaced;
}

function fellBack({ slot, image, original }: ResolvedImage, moved: ResolvedImage[], example: ResolvedImage): Problem {
  const together = showResource(slot.resource) === showResource(example.slot.resource);
  const show = ({ container, resource }: Slot) => showResource(resource) + (together ? ` (${container})` : '');
  const mover = show(example.slot);
  const others = moved.length > 1 ? `${mover} and ${moved.length - 1} more` : mover;
  const agreed = unique(moved.map((other) => other.slot.image)).length === 1 && example.original === original;
  return {
    rule: 'incomplete-override',
    message:
      `In the variant ${slot.target.variant}, ${show(slot)} falls back to ${image}, ` +
      `while ${others} moved from that repository to ${splitName(example.slot.image).repository}.`,
    target: slot.target,
    image,
    resource: slot.resource,
    container: slot.container,
    async detail() {
      const lastOf = ({ image: name }: Slot) => Math.max(splitName(name).repository.length - 1, 0);
      const { spot, related } = await slot.trace(lastOf(slot));
      const change = await example.slot.trace(lastOf(example.slot));
      const remedy = await slot.remedy(agreed ? example.slot.image : undefined);
      // The default belongs to the other variants too, so it is never what to change.
      const inDefault = slot.image === original && remedy.edits.some(({ file }) => file === spot.file);
      const alike = { advice: `Override it in ${change.spot.file}, as is done for ${mover}.`, edits: [] };
      return {
        spot,
        related: [...related, { ...placeOf(change.spot), message: `${mover} is moved here` }],
        remedy: inDefault || remedy.edits.length === 0 ? alike : remedy,
      };
    },
  };
}

/** In a variant, components that shared a repository no longer do: some were moved and this one fell back. */
export function incompleteOverride({ images }: Resolution): Problem[] {
  const inVariants = images.filter(({ slot, original }) => slot.target.variant !== undefined && original !== '');
  const sharing = groupBy(inVariants, ({ slot, original }) =>
    JSON.stringify([slot.target.key, repositoryOf(original)]),
  );
  return [...sharing.values()].flatMap((group) => {
    const furthest = group.reduce((most, image) => Math.max(most, moveOf(image)), Move.none);
    const moved = group.filter((image) => moveOf(image) === furthest);
    const example = moved[0] ?? group[0];
    return group.filter((image) => moveOf(image) < furthest).map((image) => fellBack(image, moved, example));
  });
}
