import { joinName, parseName, registryOf, splitName } from '../images/name.ts';
import type { Report, ReportedImage } from '../model/report.ts';
import { compareText, unique } from '../system/collections.ts';
import { plainJson, plainLine } from './plain.ts';

export const IMAGE_FORMATS = ['list', 'json', 'mirror'] as const;

const sortedLines = (lines: string[]): string =>
  unique(lines)
    .toSorted(compareText)
    .map((line) => `${plainLine(line)}\n`)
    .join('');

/** The upstream name of an image that an override moved to another registry. */
function upstreamOf({ image, original }: ReportedImage): string | undefined {
  if (registryOf(image) === registryOf(original)) return undefined;
  // The tag is the one that is pulled: copying the default version under an overridden tag would corrupt the mirror.
  return joinName({ ...splitName(image), repository: splitName(original).repository });
}

/** A placeholder makes a name invalid, so unresolved images are left out too. */
function mirrorPair(reported: ReportedImage): string[] {
  const { image, destination } = reported;
  const pair = destination === undefined ? [upstreamOf(reported), image] : [image, destination];
  return pair.every((name) => name !== undefined && parseName(name).valid) ? [pair.join(' ')] : [];
}

export function formatImages(report: Report, format: (typeof IMAGE_FORMATS)[number]): string {
  if (format === 'json') return plainJson(report.images);
  if (format === 'list') return sortedLines(report.images.flatMap(({ image }) => image || []));
  return sortedLines(report.images.filter(({ missing }) => missing || !report.verified).flatMap(mirrorPair));
}
