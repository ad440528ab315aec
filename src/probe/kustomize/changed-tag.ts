import { splitName } from '../../images/name.ts';
import type { Locator } from '../../model/place.ts';
import type { FoundImage } from '../../model/record.ts';
import { valueAt } from '../../model/resource.ts';

/** The tag as it is written, if it has a field of its own and YAML made another number of it. */
export async function changedTagOf({ image, parts }: FoundImage, body: unknown, locate: Locator) {
  const { tag } = splitName(image);
  const part = parts.find(({ text, path }) => text === tag && typeof valueAt(body, path) === 'number');
  const written = part && (await locate(part.path)).written;
  return written === tag ? undefined : written;
}
