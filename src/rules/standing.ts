import { hostLength, type Invalid, normalize, parseName, splitName } from '../images/name.ts';
import { firstPlaceholder, type Placeholder } from '../images/placeholder.ts';
import type { ResolvedImage } from '../model/record.ts';
import { isAllowed, matchesPrefix } from '../policy/match.ts';
import { listsFor, type Policy } from '../policy/policy.ts';

/** The one verdict on an image's name, which keeps the rules from reporting it twice. */
export type Standing =
  | { is: 'allowed' | 'refused' }
  | { is: 'retagged'; written: string }
  | { is: 'invalid'; fault: Invalid }
  | { is: 'unresolved'; placeholder: Placeholder };

/** The whole segments before a placeholder in the repository, spelled out; none if it can change the host. */
function knownSegments(image: string, { offset }: Placeholder): string[] {
  if (!image.slice(0, offset).includes('/') || offset < hostLength(image)) return [];
  const full = normalize(image);
  return full
    .slice(0, offset + full.length - image.length)
    .split('/')
    .slice(0, -1);
}

function withOpenRepository(image: string, placeholder: Placeholder, policy: Policy, variant?: string): Standing {
  const known = knownSegments(image, placeholder);
  if (known.length === 0) return { is: 'unresolved', placeholder };
  const anyBelow = [...known, '$REST', '$REST'].join('/');
  if (isAllowed(policy, variant, anyBelow)) return { is: 'allowed' };
  const { allow = [], deny } = listsFor(policy, variant);
  const couldBeAllowed =
    !deny.some((prefix) => matchesPrefix(anyBelow, prefix)) &&
    allow.some((prefix) => matchesPrefix(anyBelow, prefix.split('/').slice(0, known.length).join('/')));
  return couldBeAllowed ? { is: 'unresolved', placeholder } : { is: 'refused' };
}

export function standingOf({ image, slot, verbatim }: ResolvedImage, policy: Policy): Standing {
  const { variant } = slot.target;
  const { repository, tag } = splitName(image);
  if (slot.changedTag !== undefined && tag === splitName(slot.image).tag) {
    return { is: 'retagged', written: slot.changedTag };
  }

  const placeholder = verbatim ? undefined : firstPlaceholder(image);
  if (placeholder && placeholder.offset < repository.length) {
    return withOpenRepository(image, placeholder, policy, variant);
  }
  // A placeholder in the tag or digest leaves the repository to judge.
  const name = parseName(placeholder ? repository : image);
  if (!name.valid) return { is: 'invalid', fault: name };
  return { is: isAllowed(policy, variant, image) ? 'allowed' : 'refused' };
}
