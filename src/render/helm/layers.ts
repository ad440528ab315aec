import { type Locator, type Path, pinned } from '../../model/place.ts';
import type { RenderContext } from '../../model/render.ts';
import { isMapping, valueAt } from '../../model/resource.ts';
import type { ValuesLayer } from '../../model/target.ts';
import type { Tree } from '../../model/tree.ts';
import { childOf, inside } from '../../repo/paths.ts';
import { unlessBroken } from '../../system/broken.ts';
import { RenderError } from '../../system/errors.ts';
import { splitDocuments } from '../../yaml/documents.ts';
import { fileLocator } from '../../yaml/locate.ts';
import { parseDocuments, parseIn } from '../../yaml/parse.ts';
import { parseAssigned, parseKey } from './assignment.ts';
import type { Chart } from './chart.ts';
import { readsEveryDocument } from './tool.ts';

/** Values, read and ready to be given to Helm. */
export interface Layer {
  /** Where `data` lies among the release's values. */
  prefix: Path;
  data: unknown;
  /** What Helm is given: the text of a values file, or a `--set` flag. */
  given: { text: string } | { flag: string };
  /** Takes a path from `prefix` on. Absent when the values are in no file that the user edits. */
  locate?: Locator;
  /** `default`: what a chart comes with. `user`: what someone asked of it. */
  author: 'default' | 'user';
  secret?: boolean;
}

const FLAGS = { typed: '--set', string: '--set-string', literal: '--set-literal' };

export const dataLayer = (data: unknown): Layer => ({
  prefix: [],
  data,
  given: { text: JSON.stringify(data) },
  author: 'user',
});

export function fileLayer(tree: Tree, file: string, author: Layer['author']): Layer {
  const text = tree.text(file);
  const data = parseIn(file, text) ?? {};
  const place = tree.foreign ? undefined : { file, line: 1, column: 1 };
  if (!isMapping(data)) throw new RenderError(`${file} must hold a mapping of values`, place);
  return { prefix: [], data, given: { text }, author, locate: tree.foreign ? undefined : fileLocator(tree, file) };
}

/** Helm gets the whole file with its first document, so the later ones add nothing to the command. */
async function laterDocuments(tree: Tree, file: string, first: Layer): Promise<Layer[]> {
  const text = tree.text(file);
  if (splitDocuments(text).length < 2 || !(await readsEveryDocument())) return [];
  return (unlessBroken(() => parseDocuments(text)) ?? []).flatMap((data, document) =>
    document > 0 && isMapping(data)
      ? [{ ...first, data, given: { text: '' }, locate: first.locate && fileLocator(tree, file, document) }]
      : [],
  );
}

async function readLayer(layer: ValuesLayer, chart: Chart, context: RenderContext): Promise<Layer[]> {
  if ('data' in layer) return [{ ...dataLayer(layer.data), locate: layer.at, secret: layer.secret }];
  if ('set' in layer) {
    const { set, value, as, at, secret } = layer;
    const given = { flag: `${FLAGS[as]}=${set}=${value}` };
    const data = parseAssigned(value, as);
    return [{ prefix: parseKey(set), data, given, locate: pinned(at, []), author: 'user', secret }];
  }

  const shipped = 'chartFile' in layer;
  const name = shipped ? layer.chartFile : layer.file;
  const tree = shipped ? chart.tree : layer.checkout ? await context.sources.checkout(layer.checkout) : context.tree;
  const file = inside(shipped ? chart.dir : '.', name);
  if (file === undefined || !tree.isFile(file)) {
    if (layer.optional) return [];
    throw new RenderError(`the values file ${name} does not exist${shipped ? ` in the chart ${chart.name}` : ''}`);
  }
  const comesWithChart =
    tree === chart.tree && (file === childOf(chart.dir, 'values.yaml') || (shipped && tree.foreign));
  const first = fileLayer(tree, file, comesWithChart ? 'default' : 'user');
  return [first, ...(await laterDocuments(tree, file, first))];
}

export async function readLayers(layers: ValuesLayer[], chart: Chart, context: RenderContext): Promise<Layer[]> {
  return (await Promise.all(layers.map((layer) => readLayer(layer, chart, context)))).flat();
}

/** Whether values hold `path`, or something that takes the place of all below one of its parents. */
function replaces(data: unknown, path: Path): boolean {
  const stop = path.findIndex((_, index) => !isMapping(valueAt(data, path.slice(0, index + 1))));
  return stop >= 0 && valueAt(data, path.slice(0, stop + 1)) !== undefined;
}

/** Helm ranks every `--set` over every file, and its kinds in a fixed order. Leaving out the outranked restores ours. */
export function withoutOutranked(layers: Layer[]): Layer[] {
  return layers.filter(({ given, prefix }, index) => {
    const outranks = (later: Layer) =>
      'text' in later.given ? replaces(later.data, prefix) : later.prefix.every((step, at) => step === prefix[at]);
    return 'text' in given || !layers.slice(index + 1).some(outranks);
  });
}
