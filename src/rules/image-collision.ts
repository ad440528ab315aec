import { splitName } from '../images/name.ts';
import { firstPlaceholder } from '../images/placeholder.ts';
import type { Entry, Problem, Resolution, ResolvedImage } from '../model/record.ts';
import { lastSegment, programOf } from '../overrides/names.ts';
import { groupBy, uniqueBy } from '../system/collections.ts';

interface Given {
  entry: Entry;
  image: ResolvedImage;
  /** The name before and after the entry applied. */
  from: string;
  to: string;
}

/** A Kustomize entry that is no pattern meets one name only, so programs that pass it were made one before. */
const meetsOneName = ({ source, key }: Entry): boolean => source === 'kustomize' && /^[\w./:@-]+$/.test(key);

/** Steps that probing saw act on the name together; each of the others acts on what the one before it gave. */
function givenTo(image: ResolvedImage): Given[] {
  const { slot, original, steps } = image;
  let name = slot.image;
  return steps.flatMap((step) => {
    const { entry } = step;
    if (!step.won || meetsOneName(entry)) return [];
    if (slot.steps?.includes(step)) return [{ entry, image, from: original, to: slot.image }];
    const given = { entry, image, from: name, to: step.image };
    name = step.image;
    return [given];
  });
}

function collision({ entry }: Given, second: Given, programs: Given[]): Problem {
  const { image, slot } = second.image;
  const names = programs.map(({ from }) => splitName(from).repository);
  return {
    rule: 'image-collision',
    message: `${entry.key} gives ${image} to ${names.length} different programs: ${names.join(', ')}.`,
    target: slot.target,
    image,
    subject: `${entry.key}=${entry.value}`,
    async detail() {
      const [spot, { advice }] = await Promise.all([entry.locate(), slot.remedy()]);
      return { spot, related: [], remedy: { advice: `Give each program its own image. ${advice}`, edits: [] } };
    },
  };
}

/** One override entry gives the same image to programs that had different ones. */
export function imageCollision({ images }: Resolution): Problem[] {
  const given = images.flatMap(givenTo).filter(({ from }) => from !== '' && !firstPlaceholder(from));
  const groups = groupBy(given, ({ entry, image: { slot }, to }) =>
    JSON.stringify([slot.target.key, slot.group, entry.source, entry.key, entry.value, to]),
  );
  const problems = [...groups.values()].flatMap((group) => {
    const programs = uniqueBy(group, ({ from }) => programOf(from));
    const [first, second] = programs;
    // Of the values that make up a name, one that gives only a registry or a tag has not merged anything.
    const namesProgram = ({ entry, image, to }: Given) =>
      !image.slot.steps?.some((step) => step.entry === entry) || entry.value.split(/[^\w.-]/).includes(lastSegment(to));
    return first && second && namesProgram(first) ? [collision(first, second, programs)] : [];
  });
  return uniqueBy(problems, ({ target, image }) => JSON.stringify([target.key, image]));
}
