import coerce from 'semver/functions/coerce.js';
import lte from 'semver/functions/lte.js';

export const minorOf = (version: string): string => version.split('.', 2).join('.');

/** Of `known`, in rising order, the closest release: of the same minor if there is one, and earlier rather than later. */
export function nearestVersion(known: string[], version: string): string {
  const sameMinor = known.filter((other) => minorOf(other) === minorOf(version));
  const candidates = sameMinor.length > 0 ? sameMinor : known;
  const wanted = coerce(version);
  return (candidates.findLast((other) => !wanted || lte(other, wanted)) ?? candidates[0]) as string;
}
