import type { Path } from '../../model/place.ts';
import type { FoundImage } from '../../model/record.ts';
import type { Scanned } from '../../model/render.ts';
import { stringAt, valueAt } from '../../model/resource.ts';
import { dataLayer } from '../../render/helm/layers.ts';
import { cachedRun, type Release } from '../../render/helm/release.ts';
import { once, unique } from '../../system/collections.ts';
import { splitDocuments } from '../../yaml/documents.ts';
import { parseRange, YamlError } from '../../yaml/parse.ts';
import { type Mark, marksIn, withoutMarkers } from '../markers.ts';
import { type Values, withValue } from './values.ts';

/** An image in rendered output. */
export interface Sighting {
  /** The same in every render of the release, although names may change. */
  id: string;
  resource: Scanned;
  found: FoundImage;
}

export interface Change {
  path: Path;
  value: unknown;
}

/** What a render with changed values gave. */
export interface Trial {
  /** The names are without markers. */
  images: { id: string; image: string; marks: Mark[] }[];
  /** The markers that are anywhere in the output. */
  seen: number[];
}

/** Bitnami's charts refuse any image that is not their own, unless told otherwise. */
const ALLOW_OTHER_IMAGES = ['global', 'security', 'allowInsecureImages'];

export function sightingsIn(resources: Scanned[]): Sighting[] {
  const counts = new Map<string, number>();
  const numbered = (name: string) => {
    counts.set(name, (counts.get(name) ?? 0) + 1);
    return `${name}#${counts.get(name)}`;
  };
  return resources.flatMap((resource) => {
    const owner = numbered(`${resource.source} ${resource.kind}`);
    return resource.images.map((found) => {
      const steps = found.parts[0]?.path ?? [];
      return { id: numbered(`${owner} ${steps.join('.')}`), resource, found };
    });
  });
}

function marksOf({ resource, found }: Sighting, document: unknown): Mark[] {
  let cursor = 0;
  return found.parts.flatMap(({ text, path, offset }) => {
    const start = Math.max(found.image.indexOf(text, cursor), 0);
    cursor = start + text.length;
    return marksIn(stringAt(document, ...resource.prefix, ...path) ?? '')
      .filter(({ end }) => end > offset && end <= offset + text.length)
      .map(({ id, end }) => ({ id, end: start + end - offset }));
  });
}

/** Images are looked for with the markers taken out, since a marked name may no longer look like one. */
function readTrial({ context }: Release, output: string): Trial {
  const documents = splitDocuments(output).map((range) => once(() => parseRange(output, range).value));
  const images = sightingsIn(context.scan(withoutMarkers(output))).map((sighting) => ({
    id: sighting.id,
    image: sighting.found.image,
    marks: marksOf(sighting, documents[sighting.resource.document]?.()),
  }));
  return { images, seen: unique(marksIn(output).map(({ id }) => id)) };
}

/** A list cannot be changed in part, so it is given whole. */
export function overlayOf(changes: Change[], merged: unknown): unknown {
  return changes.reduce<unknown>((overlay, { path, value }) => {
    const index = path.findIndex((step) => typeof step === 'number');
    const list = path.slice(0, index);
    const lacksList = index >= 0 && valueAt(overlay, list) === undefined;
    return withValue(lacksList ? withValue(overlay, list, valueAt(merged, list)) : overlay, path, value);
  }, {});
}

/** Renders the release again with `changes` on top of its values. Undefined if the chart refuses them. */
export async function runTrial(release: Release, values: Values, changes: Change[]): Promise<Trial | undefined> {
  const guarded = valueAt(values.merged, ALLOW_OTHER_IMAGES) !== undefined;
  const overlay = overlayOf(guarded ? [...changes, { path: ALLOW_OTHER_IMAGES, value: true }] : changes, values.merged);
  const layers = [...release.layers, dataLayer(overlay)];
  try {
    const trial = await cachedRun({ ...release, layers, skipSchema: true }, 'trial', (text) =>
      readTrial(release, text),
    );
    return 'refused' in trial ? undefined : trial;
  } catch (error) {
    if (error instanceof YamlError) return undefined;
    throw error;
  }
}
