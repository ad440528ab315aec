import type { Path } from '../../model/place.ts';
import type { RenderContext, Scanned } from '../../model/render.ts';
import { isMapping, valueAt } from '../../model/resource.ts';
import { once } from '../../system/collections.ts';
import { splitDocuments } from '../../yaml/documents.ts';
import { parseRange } from '../../yaml/parse.ts';

export interface Outlined extends Scanned {
  /** The body, cut down to the ways to its images. Tracing needs the names of the list items on them. */
  outline?: unknown;
}

function prune(node: unknown, paths: Path[]): unknown {
  if (paths.some((path) => path.length === 0)) return node;
  const below = (step: string | number) => paths.filter((path) => path[0] === step).map((path) => path.slice(1));
  if (Array.isArray(node))
    return node.map((item, index) => (below(index).length > 0 ? prune(item, below(index)) : null));
  if (!isMapping(node)) return null;
  const kept = Object.keys(node).filter((key) => below(key).length > 0 || (key === 'name' && !isMapping(node.name)));
  return Object.fromEntries(kept.map((key) => [key, below(key).length > 0 ? prune(node[key], below(key)) : node[key]]));
}

export function scanWithOutlines(text: string, context: RenderContext): Outlined[] {
  const documents = once(() => splitDocuments(text));
  return context.scan(text).map((resource) => {
    if (resource.body || resource.images.length === 0 || resource.kind === 'Secret') return resource;
    const paths = resource.images.flatMap(({ parts }) => parts.map(({ path }) => path));
    const { value } = parseRange(text, documents()[resource.document]!);
    return { ...resource, outline: prune(valueAt(value, resource.prefix), paths) };
  });
}

export const knownBody = ({ body, outline }: Outlined): unknown => body ?? outline;
