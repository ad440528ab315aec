import type { ImageChange } from '../model/report.ts';
import { compareText, groupBy, unique } from '../system/collections.ts';
import type { BaseTarget } from './judgement.ts';

type Use = BaseTarget['images'][number];

const slotOf = ({ resource, container }: Use) => `${resource} ${container}`;

/** The names that the judged targets gain and lose. One that takes another's container replaces it. */
export function imageChanges(before: Use[], after: Use[]): ImageChange[] {
  const [oldNames, newNames] = [before, after].map((uses) => new Set(uses.map(({ image }) => image)));
  const [oldSlots, newSlots] = [groupBy(before, slotOf), groupBy(after, slotOf)];
  const leftSlot = (use: Use) => !newSlots.get(slotOf(use))?.some(({ image }) => image === use.image);

  const changes: { from?: string; to?: string; resource: string }[] = [];
  for (const use of after) {
    const earlier: Use[] = oldSlots.get(slotOf(use)) ?? [];
    if (earlier.some(({ image }) => image === use.image)) continue;
    const from = earlier.find(leftSlot)?.image;
    if (from !== undefined || !oldNames!.has(use.image)) changes.push({ from, to: use.image, resource: use.resource });
  }
  const replaced = new Set(changes.map(({ from }) => from));
  for (const { image, resource } of before) {
    if (!newNames!.has(image) && !replaced.has(image)) changes.push({ from: image, resource });
  }
  return [...groupBy(changes, ({ from, to }) => JSON.stringify([to ?? from, from]))]
    .toSorted(([a], [b]) => compareText(a, b))
    .map(([, group]) => ({
      from: group[0].from,
      to: group[0].to,
      resources: unique(group.map(({ resource }) => resource)),
    }));
}
