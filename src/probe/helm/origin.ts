import { splitName } from '../../images/name.ts';
import type { Path } from '../../model/place.ts';
import { valueAt } from '../../model/resource.ts';
import { type Chart, scopeAt } from '../../render/helm/chart.ts';
import { findLiteral, likeliestForImage, type Literal, occurrencesIn, templateOf } from './literals.ts';
import type { Probe } from './probe.ts';
import { type Role, roleOf } from './roles.ts';
import { indexAsPart, mayBeIn, type Segment, segmentByText } from './segments.ts';
import type { Sighting } from './trial.ts';
import { isBlank, parentKey, type Setting } from './values.ts';

/** What gave one character of an image's name. */
export type Origin =
  | { kind: 'value'; setting: Setting }
  /** The whole name is in a longer text, such as a container written as a string. */
  | { kind: 'text'; setting: Setting }
  /** The part is missing, because this key is empty or not set. */
  | { kind: 'blank'; path: Path }
  | { kind: 'metadata'; chart: Chart; field: 'appVersion' | 'version' }
  | { kind: 'literal'; literal: Literal }
  | { kind: 'unknown' };

const covers = (offset: number) => (segment: Pick<Segment, 'start' | 'end'>) =>
  segment.start <= offset && offset < segment.end;

function roleAt(image: string, offset: number): Role {
  const { repository, tag = '' } = splitName(image);
  if (offset === 0 && image.startsWith('/')) return 'registry';
  if (offset < repository.length || repository === '' || repository.endsWith('/')) return 'repository';
  return image.includes('@') && offset > repository.length + tag.length ? 'digest' : 'tag';
}

/** An empty key for `role` beside those that gave the name. */
export function blankBeside(probe: Probe, segments: Segment[], role: Role): Setting | undefined {
  const parents = segments.map(({ setting }) => parentKey(setting.path)).toReversed();
  const blanks = probe.values().winners.filter(({ path, value }) => isBlank(value) && roleOf(path) === role);
  return parents.flatMap((parent) => blanks.filter(({ path }) => parentKey(path) === parent))[0];
}

function blankAt(probe: Probe, { found, resource }: Sighting, segments: Segment[], offset: number): Origin | undefined {
  const role = roleAt(found.image, offset);
  const beside = blankBeside(probe, segments, role);
  if (beside) return { kind: 'blank', path: beside.path };
  const neighbour = segments.at(-1)?.setting.path;
  if (neighbour) {
    const path = [...neighbour.slice(0, -1), role];
    return valueAt(probe.values().merged, path) === undefined ? { kind: 'blank', path } : undefined;
  }
  // With no part to go by, an empty image key counts if the template names it.
  const template = templateOf(probe.release.chart, resource);
  const named = probe.values().winners.find(({ path, value }) => {
    if (!template || !isBlank(value) || ![role, 'image'].includes(roleOf(path) ?? '')) return false;
    return occurrencesIn(template.chart, template.name, `.Values.${path.slice(template.prefix.length).join('.')}`)[0];
  });
  return named && { kind: 'blank', path: named.path };
}

function metadataAt(probe: Probe, { found, resource }: Sighting, offset: number): Origin | undefined {
  const { chart: root } = probe.release;
  const chart = templateOf(root, resource)?.chart ?? root;
  const field = (['appVersion', 'version'] as const).find((name) =>
    [chart[name], chart[name].replace(/^v/, ''), chart[name].replace('+', '_')].some((text) => {
      const start = indexAsPart(found.image, text, splitName(found.image).repository.length);
      const prefixed = found.image[start - 1] === 'v' ? 1 : 0;
      return start >= 0 && covers(offset)({ start: start - prefixed, end: start + text.length });
    }),
  );
  return field && { kind: 'metadata', chart, field };
}

/** The longest text around `offset` first, then the pieces of it that a template may have joined. */
function literalTexts(image: string, segments: Segment[], offset: number): string[] {
  const start = Math.max(0, ...segments.map(({ end }) => end).filter((end) => end <= offset));
  const end = Math.min(image.length, ...segments.map((segment) => segment.start).filter((at) => at > offset));
  const { length } = splitName(image).repository;
  const side =
    offset < length ? image.slice(start, Math.min(end, length)) : image.slice(Math.max(start, length + 1), end);
  const piece = (image.slice(start, offset).split(/[/:@]/).at(-1) ?? '') + image.slice(offset, end).split(/[/:@]/)[0];
  const gap = image.slice(start, end);
  return [gap, side, side.replace(/^\/|\/$/g, ''), piece].filter((text) => /\w/.test(text));
}

function literalAt(probe: Probe, sighting: Sighting, text: string): Origin | undefined {
  const { found, resource } = sighting;
  const places = likeliestForImage(findLiteral(probe.release.chart, resource, text));
  const alike = probe.sightings.filter(
    (other) => other.resource.source === resource.source && other.found.image === found.image,
  );
  const template = templateOf(probe.release.chart, resource);
  const [named, again] = template ? occurrencesIn(template.chart, template.name, `name: ${found.container}`) : [];
  // Helm sorts resources by kind, so the container's name is a better guide than the order.
  const near = named && !again ? places.toSorted((a, b) => distance(a, named) - distance(b, named))[0] : undefined;
  const literal = near ?? places[alike.indexOf(sighting)] ?? places[0];
  return literal && { kind: 'literal', literal };
}

const distance = (a: Literal, b: Literal): number => Math.abs(a.offset - b.offset);

/** A value that shows in the name although its marker did not: imported from a subchart, cut up, or refused. */
function valueByText(probe: Probe, { found: { image }, resource }: Sighting, offset: number): Origin | undefined {
  const { chart } = probe.release;
  const { winners } = probe.values();
  const own = templateOf(chart, resource)?.chart;
  const [segment] = winners
    .filter((setting) => roleOf(setting.path) !== undefined && mayBeIn(image, setting))
    .flatMap((setting) => segmentByText(image, setting))
    .filter(covers(offset))
    .toSorted((a, b) => rank(b) - rank(a));
  function rank({ start, end, setting }: Segment): number {
    return end - start + (scopeAt(chart, setting.path).chart === own ? 0.5 : 0);
  }
  if (segment) return { kind: 'value', setting: segment.setting };
  const setting = winners.findLast(({ value }) => typeof value === 'string' && value.includes(image));
  return setting && { kind: 'text', setting };
}

export async function originOf(probe: Probe, sighting: Sighting, offset: number): Promise<Origin> {
  const { image } = sighting.found;
  const segments = await probe.segmentsOf(sighting);
  const isEdge = (at: number) => /^[/:@]?$/.test(image.charAt(at));
  const onSeparator = isEdge(offset);
  const isMissing = onSeparator && (isEdge(offset - 1) || isEdge(offset + 1));
  const isNil = /^(?:%!s\(<nil>|<nil>|<no value>)/.test(image.slice(offset).replace(/^[/:@]/, ''));
  const covering = segments.findLast(covers(offset));
  if (covering) return { kind: 'value', setting: covering.setting };
  const blank = isMissing || isNil ? blankAt(probe, sighting, segments, offset) : undefined;
  if (blank) return blank;

  const next = onSeparator || image.startsWith('%!', offset) ? segments.find(({ start }) => start > offset) : undefined;
  const near = onSeparator && next?.start !== offset + 1 ? segments.find(({ end }) => end === offset) : next;
  if (near) return { kind: 'value', setting: near.setting };
  const [whole, ...pieces] = literalTexts(image, segments, Math.min(offset, Math.max(image.length - 1, 0)));
  const literal = (text?: string) => (text === undefined ? undefined : literalAt(probe, sighting, text));
  return (
    (whole === image ? literal(whole) : undefined) ??
    metadataAt(probe, sighting, offset) ??
    literal(whole) ??
    valueByText(probe, sighting, offset) ??
    pieces.map(literal).find(Boolean) ?? { kind: 'unknown' }
  );
}
