import { joinName, splitName } from '../images/name.ts';
import { firstPlaceholder } from '../images/placeholder.ts';
import { type ImageRule, versionOffset } from './image-rule.ts';

/** What Go's templates print for a number or boolean. */
const PRINTED = /%!\w\([^()]*\)|\d+(?:\.\d+)?(?:e[+-]\d+)?|true|false/g;

/** The name with the tag as written. A template may have added to the tag, as in `1.2-alpine`. */
function asWritten(image: string, written: string): string {
  const { tag = '', ...rest } = splitName(image);
  const printed = [...tag.matchAll(PRINTED)];
  const match = printed.find(([text]) => Number(text) === Number(written)) ?? printed[0];
  const restored = match ? tag.slice(0, match.index) + written + tag.slice(match.index + match[0].length) : written;
  return joinName({ ...rest, tag: restored });
}

export const invalidImage: ImageRule = ({ resolved, standing }) => {
  const { image } = resolved;
  if (standing.is === 'retagged') {
    const { written } = standing;
    return {
      rule: 'invalid-image',
      message: `YAML does not read the tag ${written} as text, so the image is ${image}. Write it as "${written}".`,
      offset: versionOffset(image),
      remedy: () => resolved.remedy(asWritten(image, written)),
    };
  }
  if (standing.is !== 'invalid') return undefined;
  if (image === '') {
    return {
      rule: 'invalid-image',
      message: `The image of ${resolved.slot.container} is empty or missing.`,
      offset: 0,
    };
  }
  const leftover = resolved.verbatim && !resolved.blame ? firstPlaceholder(image) : undefined;
  const { reason, offset } = leftover
    ? { reason: `the operator does not expand ${leftover.text} there`, offset: leftover.offset }
    : standing.fault;
  const blame = resolved.blame ? ` ${resolved.blame}` : '';
  return {
    rule: 'invalid-image',
    message: `${JSON.stringify(image)} is not a valid image name: ${reason}.${blame}`,
    offset,
  };
};
