import { splitName } from '../images/name.ts';
import type { Edit, Locator, Spot } from '../model/place.ts';
import type { FoundImage, ImagePart, Remedy, Slot } from '../model/record.ts';
import { type ResourceId, showResource } from '../model/resource.ts';
import type { Target } from '../model/target.ts';

interface PlacedPart extends ImagePart {
  /** Where its text starts in the image's name. */
  at: number;
}

function placeParts({ image, parts }: FoundImage): PlacedPart[] {
  let end = 0;
  return parts.map((part) => {
    const at = Math.max(image.indexOf(part.text, end), end);
    end = at + part.text.length;
    return { ...part, at };
  });
}

/** The one part whose text must change to give `wanted`, with its new text. */
function changeFor(image: string, parts: PlacedPart[], wanted: string): { part: PlacedPart; to: string } | undefined {
  for (const part of parts) {
    const [before, after] = [image.slice(0, part.at), image.slice(part.at + part.text.length)];
    if (wanted.length > before.length + after.length && wanted.startsWith(before) && wanted.endsWith(after)) {
      return { part, to: wanted.slice(before.length, wanted.length - after.length) };
    }
  }
  return undefined;
}

/** The tag as it is written, if it has a field of its own and YAML made another number of it. */
export async function changedTagOf({ image, parts }: FoundImage, locate: Locator): Promise<string | undefined> {
  if (parts.length === 1) return undefined;
  const { tag } = splitName(image);
  const part = parts.findLast(({ text }) => text === tag && String(Number(text)) === text);
  const written = part && (await locate(part.path)).written;
  return written === tag ? undefined : written;
}

/** A slot whose name is written out in the resource that `locate` leads into. */
export function literalSlot(
  target: Target,
  { kind, name, namespace }: ResourceId,
  found: FoundImage,
  locate: Locator,
): Slot {
  const { image, field, container } = found;
  const resource = { kind, name, namespace };
  const spotOf = (part: ImagePart): Promise<Spot> => locate(part.path, { text: part.text, offset: part.offset });

  async function trace(offset: number) {
    const parts = placeParts(found);
    const offending = parts.findLast(({ at }) => at <= offset) ?? parts[0]!;
    const spot = await spotOf(offending);
    const others = await Promise.all(parts.filter((part) => part !== offending).map(spotOf));
    const related = others
      .filter(({ file, line }) => file !== spot.file || line !== spot.line)
      .map(({ file, line, column }) => ({ file, line, column, message: 'another part of the name' }));
    return { spot, related };
  }

  async function remedy(wanted?: string): Promise<Remedy> {
    const subject = `${field} of ${showResource(resource)}`;
    if (wanted === undefined) return { advice: `Change ${subject}.`, edits: [] };
    const change = changeFor(image, placeParts(found), wanted);
    const spot = change && (await spotOf(change.part));
    const edits: Edit[] =
      change && spot?.exact && spot.address
        ? [{ ...spot.address, action: 'replace', from: spot.written ?? change.part.text, to: change.to }]
        : [];
    return { advice: `Change ${subject} to ${wanted}.`, edits };
  }

  return { target, resource, field, container, image, trace, remedy };
}
