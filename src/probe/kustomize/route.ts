import type { Locator, Path } from '../../model/place.ts';
import { isMapping, stringAt, valueAt } from '../../model/resource.ts';

/** Patches move list items, so an item is known by its name where it has one. */
interface Item {
  index?: number;
  name?: string;
}

/** A path that holds in every input of a build, whatever order its lists are in. */
export type Route = readonly (string | Item)[];

/** Part of a resource as one input writes it: a whole document, a patch, a generator's key. */
export interface Fragment {
  /** The steps of a JSON pointer from the resource to `data`. */
  pointer: string[];
  data: unknown;
  locate: Locator;
}

/** How far a route leads into a fragment. */
export interface Hit {
  fragment: Fragment;
  /** From the fragment's `data`. */
  path: Path;
  /** How many steps of the route are written. */
  depth: number;
  /** False when a list item without a name was taken from another index. */
  sure: boolean;
}

export const routeTo = (body: unknown, path: Path): Route =>
  path.map((step, depth) =>
    typeof step === 'string' ? step : { index: step, name: stringAt(body, ...path.slice(0, depth + 1), 'name') },
  );

function stepsInto(node: unknown, step: Route[number]): { key: string | number; sure: boolean }[] {
  if (typeof step === 'string') return isMapping(node) && Object.hasOwn(node, step) ? [{ key: step, sure: true }] : [];
  if (!Array.isArray(node)) return [];
  const keys = [...node.keys()].filter(
    (index) => step.name === undefined || stringAt(node[index], 'name') === step.name,
  );
  const byName = step.name !== undefined && keys.length === 1;
  return keys.map((key) => ({ key, sure: byName || key === step.index }));
}

function descend(hit: Hit, route: Route): Hit[] {
  const step = route[hit.depth];
  const further = step === undefined ? [] : stepsInto(valueAt(hit.fragment.data, hit.path), step);
  if (further.length === 0) return [hit];
  return further.flatMap(({ key, sure }) =>
    descend({ ...hit, path: [...hit.path, key], depth: hit.depth + 1, sure: hit.sure && sure }, route),
  );
}

export function hitsIn(fragment: Fragment, route: Route): Hit[] {
  const { pointer, data } = fragment;
  let sure = true;
  for (const [depth, token] of pointer.entries()) {
    const step = route[depth];
    if (typeof step !== 'object') {
      if (step !== token) return [];
      continue;
    }
    const name = depth === pointer.length - 1 ? stringAt(data, 'name') : undefined;
    if (name !== undefined && name !== step.name) return [];
    sure &&= name !== undefined || Number(token) === step.index;
  }
  return descend({ fragment, path: [], depth: pointer.length, sure }, route);
}

/** Reads a replacement's `spec.containers.[name=app].image` or a variable's `spec.ports[0].port`. */
export function parseFieldPath(fieldPath: string): Route {
  const tokens = fieldPath.match(/\[[^[\]]*\]|(?:\\\.|[^.[])+/g) ?? [];
  return tokens.map((token) => {
    const bare = token.replace(/^\[(.*)\]$/, '$1').replaceAll('\\.', '.');
    if (/^\d+$/.test(bare)) return { index: Number(bare) };
    if (bare.startsWith('name=')) return { name: bare.slice('name='.length) };
    return bare === '*' || bare.includes('=') ? {} : bare;
  });
}
