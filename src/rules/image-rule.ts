import { splitName, type WrittenName } from '../images/name.ts';
import { maskPlaceholders } from '../images/placeholder.ts';
import type { Problem, Remedy, ResolvedImage } from '../model/record.ts';
import type { Policy } from '../policy/policy.ts';
import type { Standing } from './standing.ts';

export interface Judged {
  resolved: ResolvedImage;
  standing: Standing;
  policy: Policy;
  /** The image's name in the mirror, if the layout is known. */
  mirrored(): string | undefined;
}

export interface Objection extends Pick<Problem, 'rule' | 'message' | 'atMost'> {
  /** Where the offending part of the name starts. */
  offset: number;
  remedy?(): Promise<Remedy>;
}

/** A rule that looks at one image at a time. */
export type ImageRule = (judged: Judged) => Objection | undefined;

/** Where the tag or digest starts; the name's last character if it has neither. */
export const versionOffset = (image: string): number => {
  const { length } = splitName(image).repository;
  return length === image.length ? length - 1 : length + 1;
};

export function problemAbout(resolved: ResolvedImage, { offset, remedy, ...verdict }: Objection): Problem {
  const { target, resource, container } = resolved.slot;
  const detail = async () => ({ ...(await resolved.trace(offset)), ...(remedy && { remedy: await remedy() }) });
  return { ...verdict, target, resource, container, image: resolved.image, detail };
}

/** The tag and digest, unless the name is invalid or ends in a placeholder, which could add either. */
export function versionOf({ resolved: { image }, standing }: Judged): WrittenName | undefined {
  return standing.is === 'invalid' || maskPlaceholders(image, ' ').endsWith(' ') ? undefined : splitName(image);
}
