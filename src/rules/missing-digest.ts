import { type ImageRule, versionOf, versionOffset } from './image-rule.ts';

export const missingDigest: ImageRule = (judged) => {
  const version = versionOf(judged);
  if (!version || version.digest !== undefined) return undefined;
  const { image } = judged.resolved;
  return {
    rule: 'missing-digest',
    message: `${image} is not pinned, so its content can change. Add @sha256: and its digest.`,
    offset: versionOffset(image),
  };
};
