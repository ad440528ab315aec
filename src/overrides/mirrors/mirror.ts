import { hostLength, normalize, parseName } from '../../images/name.ts';
import { firstPlaceholder } from '../../images/placeholder.ts';
import type { Entry } from '../../model/record.ts';
import type { Target } from '../../model/target.ts';
import { perText } from '../../system/per-text.ts';
import { commonSuffixLength, type Override, wholeName } from '../override.ts';

/** One rewrite that a cluster makes as it pulls. */
export interface Mirror {
  entry: Entry;
  /** Of the mirrors that match, the one with the most wins: usually the length of its source. */
  specificity: number;
  /** Is given a normalised name. */
  rename(image: string): string | undefined;
}

/** Larger than any specificity, so that a variant's own mirrors go before all others. */
const VARIANT_FIRST = 1e6;

/** The kubelet refuses an invalid name before any mirror sees it, and a placeholder may hide the registry. */
function reachesMirror(image: string): boolean {
  const placeholder = firstPlaceholder(image);
  return placeholder ? placeholder.offset > hostLength(image) : parseName(image).valid;
}

/** A generated mirror set has hundreds of entries, and each is offered every name. */
const asPulled = perText((image) => ({ full: reachesMirror(image) ? normalize(image) : undefined }));

export const mirrorOverride = (
  { entry, specificity, rename }: Mirror,
  targets: Target[],
  ofVariant = false,
): Override => ({
  entry,
  stage: 'cluster',
  rank: -specificity - (ofVariant ? VARIANT_FIRST : 0),
  targets,
  rewrite(image) {
    const { full } = asPulled(image);
    const text = full === undefined ? undefined : rename(full);
    if (text === undefined) return [];
    // A mirror that ends in a slash is to blame for the empty segment after it.
    const kept = text.includes('//') ? 0 : commonSuffixLength(image, text.slice(hostLength(text)));
    return [{ ...wholeName(image, text), kept }];
  },
});
