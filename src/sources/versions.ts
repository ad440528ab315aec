import semver, { type SemVer } from 'semver';
import { unique } from '../system/collections.ts';
import { Absent } from './absent.ts';

/** Helm also takes `v1.2` and `2024.01.5` for versions. */
function parseVersion(text: string): SemVer | null {
  const short = /^v?\d+(\.\d+)?$/.test(text);
  return short ? semver.coerce(text, { loose: true }) : semver.parse(text, { loose: true });
}

export const isExactVersion = (text: string): boolean => semver.valid(text, { loose: true }) !== null;

/** Helm's ranges are npm's, but for commas, `!=`, and that one prerelease in a range lets all prereleases in. */
function satisfies(version: SemVer, range: string): boolean {
  return range.split('||').some((alternative) => {
    const terms = alternative.replaceAll(',', ' ').replaceAll('=>', '>=').replaceAll('=<', '<=');
    const options = { loose: true, includePrerelease: /[\dxX*]-\w/.test(terms) };
    const excluded = [...terms.matchAll(/!= *(\S+)/g)].map((match) => match[1] ?? '');
    return (
      semver.satisfies(version, terms.replaceAll(/!= *\S+/g, ''), options) &&
      !excluded.some((other) => semver.satisfies(version, other, options))
    );
  });
}

const newestFirst = (available: string[]) =>
  available
    .flatMap((text) => {
      const version = parseVersion(text);
      return version ? [{ text, version }] : [];
    })
    .toSorted((a, b) => semver.compareBuild(b.version, a.version, { loose: true }));

/** The version that Helm would choose: the one written so, else the newest in the range. */
export function pickVersion(available: string[], wanted = '*'): string | undefined {
  if (available.includes(wanted)) return wanted;
  // A range disregards build metadata, but another build is another chart.
  if (isExactVersion(wanted) && wanted.includes('+')) return available.find((text) => text === `v${wanted}`);
  return newestFirst(available).find(({ version }) => satisfies(version, wanted))?.text;
}

export function requireVersion(available: string[], wanted: string | undefined, holder: string): string {
  const picked = pickVersion(available, wanted);
  if (picked !== undefined) return picked;
  const newest = newestFirst(unique(available)).map(({ text }) => text);
  if (newest.length === 0) throw new Absent(`${holder} has no version of it`);
  throw new Absent(`${holder} has no such version (its newest: ${newest.slice(0, 3).join(', ')})`);
}
