import type { Locator, Path, Spot } from '../../model/place.ts';
import type { Scanned } from '../../model/render.ts';
import { valueAt } from '../../model/resource.ts';
import { parseValue, YamlError } from '../../yaml/parse.ts';
import { findLiteral, occurrencesIn, spotOfLiteral, templateOf } from './literals.ts';
import type { Probe } from './probe.ts';
import { isBlank, leavesOf, type Scalar, type Setting } from './values.ts';

/** Enough of a mapping's values to tell where it came from. */
const MAX_LEAVES = 50;

interface Leaf {
  path: Path;
  value: Scalar;
}

function sharedEnd(a: Path, b: Path): number {
  let length = 0;
  // A list may be put together from several, so any index matches.
  const alike = (x: unknown, y: unknown) => x === y || (typeof x === 'number' && typeof y === 'number');
  while (length < Math.min(a.length, b.length) && alike(a.at(-length - 1), b.at(-length - 1))) length++;
  return length;
}

function embedded(node: unknown): unknown {
  try {
    return typeof node === 'string' && node.includes(':') ? parseValue(node) : node;
  } catch (error) {
    if (error instanceof YamlError) return node;
    throw error;
  }
}

/** As far as `path` leads in a resource, also through YAML in strings. */
function reach(body: unknown, path: Path): { node: unknown; depth: number } {
  let node = body;
  for (const [depth, step] of path.entries()) {
    const child = valueAt(embedded(node), [step]);
    if (child === undefined) return { node, depth };
    node = child;
  }
  return { node, depth: path.length };
}

/** Values that a chart passes on as text count by the YAML inside them too. */
function settingsIn(probe: Probe): Setting[] {
  return probe.values().winners.flatMap((setting) => {
    const inner = String(setting.value).includes('\n') ? leavesOf(embedded(setting.value), setting.path) : [];
    return [setting, ...inner.map((leaf) => ({ ...setting, ...leaf }))];
  });
}

/** The setting with a leaf's value whose path ends most like the leaf's. Of equals, the one beside the resource's name. */
function bestMatch(settings: Setting[], leaf: Leaf, name: string): { setting: Setting; shared: number } | undefined {
  const named = settings.filter(({ value }) => value === name).map(({ path }) => path.slice(0, -1));
  const isBeside = ({ path }: Setting) =>
    path.includes(name) || named.some((parent) => parent.length > 0 && parent.every((step, at) => step === path[at]));
  return settings
    .filter(({ value }) => String(value) === String(leaf.value))
    .map((setting) => ({ setting, shared: sharedEnd(setting.path, leaf.path), beside: Number(isBeside(setting)) }))
    .toSorted((a, b) => a.shared - b.shared || a.beside - b.beside)
    .at(-1);
}

function inTemplate(probe: Probe, resource: Scanned, texts: string[]): Spot | undefined {
  const [literal] = texts.flatMap((text) => findLiteral(probe.release.chart, resource, text));
  return literal && spotOfLiteral(literal);
}

function nearestKey(probe: Probe, resource: Scanned, path: Path): Spot | undefined {
  const template = templateOf(probe.release.chart, resource);
  if (!template) return undefined;
  const { chart, name } = template;
  let offset = occurrencesIn(chart, name, `kind: ${resource.kind}`)[0]?.offset ?? 0;
  for (const step of path.filter((key) => typeof key === 'string')) {
    offset = occurrencesIn(chart, name, `${step}:`).find((found) => found.offset >= offset)?.offset ?? offset;
  }
  const spot = spotOfLiteral({ chart, name, offset });
  return spot && { ...spot, exact: false };
}

/** Finds the nodes of a rendered resource in the values that hold the same data, else in its template. No render is run. */
export const locatorFor =
  (probe: Probe, resource: Scanned): Locator =>
  async (path, within) => {
    const { node, depth } = reach(resource.body, path);
    const settings = depth === 0 ? [] : settingsIn(probe);
    const leaves = leavesOf(node, path.slice(0, depth)).filter(({ value }) => !isBlank(value));
    const matches = leaves.slice(0, MAX_LEAVES).flatMap((leaf) => {
      const match = bestMatch(settings, leaf, resource.name);
      const below = leaf.path.length - depth;
      return match && match.shared >= below ? [{ ...match, below }] : [];
    });
    const [best] = matches.toSorted((a, b) => b.shared - a.shared);

    const isScalar = typeof node !== 'object' && depth === path.length;
    const written = isScalar ? ['', '"', "'"].map((quote) => `${path.at(-1)}: ${quote}${node}${quote}`) : [];
    const literal = (best?.shared ?? 0) > 1 ? undefined : inTemplate(probe, resource, within ? [within.text] : written);
    if (literal || !best) return literal ?? nearestKey(probe, resource, path) ?? probe.placeFor([]);

    const { setting, below } = best;
    const inValues = [...setting.path.slice(0, setting.path.length - below), ...path.slice(depth)];
    return setting.layer.locate?.(inValues.slice(setting.layer.prefix.length), within) ?? probe.placeFor(inValues);
  };
