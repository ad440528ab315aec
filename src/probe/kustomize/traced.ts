import type { FoundImage, ImagePart, Slot } from '../../model/record.ts';
import type { RenderedResource } from '../../model/render.ts';
import { valueAt } from '../../model/resource.ts';
import { type History, historyOf, textOf } from './history.ts';
import { routeTo } from './route.ts';
import type { Subject } from './subject.ts';
import type { Walk } from './walk.ts';

/** An image of the output, with the history of the field that holds its name. */
export interface Traced {
  found: FoundImage;
  /** Of a name that is spread over fields, the one that was changed most. */
  part: ImagePart;
  history?: History;
  /** The same place in Helm's output, if the resource comes from a chart. */
  upstream?: Slot;
}

export type Image = Traced & { slot: Slot };

/** What a build gave, and how. */
export interface Built {
  walk: Walk;
  images: Image[];
  resources: RenderedResource[];
}

function upstreamSlot(found: FoundImage, subject: Subject | undefined, history: History | undefined): Slot | undefined {
  const alike = subject?.upstream?.slots.filter(({ container }) => container === found.container) ?? [];
  const [first] = history?.line ?? [];
  return alike.find(({ image }) => image === first?.value) ?? alike.find(({ image }) => image === found.image);
}

export function traceImage(found: FoundImage, body: unknown, subjects: Subject[]): Traced {
  const [{ part, history }] = found.parts
    .map((each) => ({
      part: each,
      history: historyOf(subjects, routeTo(body, each.path), textOf(valueAt(body, each.path))),
    }))
    .toSorted((a, b) => (b.history?.line.length ?? 0) - (a.history?.line.length ?? 0)) as [Traced];
  return { found, part, history, upstream: upstreamSlot(found, history?.subject ?? subjects[0], history) };
}

/** The image's name while its field held `value`. Unknown if the field holds more than the name. */
export const nameWhile = ({ found, part, history }: Traced, value: string): string | undefined =>
  history?.final.value === part.text ? found.image.replace(part.text, () => value) : undefined;
