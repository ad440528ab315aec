import { type ImageRule, versionOf, versionOffset } from './image-rule.ts';

export const mutableTag: ImageRule = (judged) => {
  const version = versionOf(judged);
  if (!version || version.digest !== undefined || (version.tag ?? 'latest') !== 'latest') return undefined;
  const { image } = judged.resolved;
  const fault = version.tag === undefined ? 'has no tag, so it means latest' : 'has the tag latest';
  return {
    rule: 'mutable-tag',
    message: `${image} ${fault}, which can change between two pulls. Give it a version or a digest.`,
    offset: versionOffset(image),
  };
};
