import type { Path } from '../model/place.ts';
import type { Position } from '../model/render.ts';
import { isMapping, type Mapping, type Resource, type ResourceType, stringAt, valueAt } from '../model/resource.ts';
import { type Range, splitDocuments } from './documents.ts';
import { parseRange } from './parse.ts';
import { sniffType } from './sniff.ts';

export type ReadResource = Resource & Position;
export type Skip = (type: ResourceType) => boolean;

const HELM_SOURCE = /^\s*# Source: ([^\r\n]+)/;

const groupOf = (apiVersion: string) => apiVersion.slice(0, Math.max(0, apiVersion.indexOf('/')));

function nameOf(body: Mapping): string {
  const name = valueAt(body, ['metadata', 'name']) ?? valueAt(body, ['metadata', 'generateName']) ?? '';
  return typeof name === 'object' ? '' : String(name);
}

/** kubectl flattens any object with `items`, and the items of a `PodList` may leave out their type. */
function flatten(value: unknown, document: number, prefix: Path, list?: ResourceType): ReadResource[] {
  if (Array.isArray(value)) return value.flatMap((item, index) => flatten(item, document, [...prefix, index], list));
  if (!isMapping(value)) return [];
  const apiVersion = stringAt(value, 'apiVersion');
  const kind = stringAt(value, 'kind') ?? list?.kind;
  if (!kind) return [];
  const group = apiVersion === undefined ? (list?.group ?? '') : groupOf(apiVersion);
  if (Array.isArray(value.items)) {
    return flatten(value.items, document, [...prefix, 'items'], { group, kind: kind.replace(/List$/, '') });
  }
  const namespace = stringAt(value, 'metadata', 'namespace');
  return [{ group, kind, name: nameOf(value), namespace, body: value, document, prefix }];
}

export const resourcesOf = (value: unknown): ReadResource[] => flatten(value, 0, []);

/** The resources of one document. One whose type is to `skip` is left unparsed, and comes without name or body. */
export function resourcesIn(
  text: string,
  range: Range,
  document: number,
  skip?: Skip,
  parse = parseRange,
): ReadResource[] {
  const written = text.slice(range.start, range.end);
  const sniffed = skip && sniffType(written);
  const type = sniffed && { group: groupOf(sniffed.apiVersion), kind: sniffed.kind };
  const resources: ReadResource[] =
    type && skip(type)
      ? [{ group: type.group, kind: type.kind, name: '', body: {}, document, prefix: [] }]
      : flatten(parse(text, range).value, document, []);
  const source = HELM_SOURCE.exec(written)?.[1];
  if (source) for (const resource of resources) resource.source = source;
  return resources;
}

export const readResources = (text: string, skip?: Skip): ReadResource[] =>
  splitDocuments(text).flatMap((range, document) => resourcesIn(text, range, document, skip));
