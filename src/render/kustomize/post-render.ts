import type { RenderContext, Rendering } from '../../model/render.ts';
import { stringAt } from '../../model/resource.ts';
import type { ChartSpec, KustomizeEdits, Target } from '../../model/target.ts';
import { RenderError } from '../../system/errors.ts';
import { splitDocuments } from '../../yaml/documents.ts';
import { readResources } from '../../yaml/resources.ts';
import type { Inflated } from '../helm/template.ts';
import { withEdits } from './edits.ts';
import { chartInput } from './inflate.ts';
import { addResource, emptyLayer, type InputChart, type Layer } from './layer.ts';
import { standingIn } from './mount.ts';
import { kustomizationReferences } from './references.ts';
import { renderBuild } from './rendering.ts';

function layerOver(part: Layer | InputChart, edits: KustomizeEdits, depth: number): Layer {
  const edited = withEdits({ data: {}, locate: standingIn(edits.at) }, edits);
  if (kustomizationReferences(edited.data).length > 0) throw new RenderError('A post-renderer cannot name files');
  const layer = emptyLayer(`tree/${depth}`, 'the post-renderer', edited);
  addResource(layer, part);
  return layer;
}

const hookDocuments = (text: string): number[] =>
  readResources(text)
    .filter(({ body }) => stringAt(body, 'metadata', 'annotations', 'helm.sh/hook') !== undefined)
    .map(({ document }) => document);

function withoutDocuments(chart: InputChart, left: Set<number>): InputChart {
  const others = (text: string) =>
    splitDocuments(text).flatMap(({ start, end }, document) => (left.has(document) ? [] : [text.slice(start, end)]));
  return {
    ...chart,
    key: `${chart.key} without hooks`,
    text: async () => others(await chart.text()).join('\n---\n'),
    resources: chart.resources.filter(({ document }) => !left.has(document)),
  };
}

/** Applies a HelmRelease's post-renderers, in their order, to Helm's output. */
export async function postRender(
  inflated: Inflated,
  spec: ChartSpec,
  target: Target,
  context: RenderContext,
): Promise<Rendering> {
  const chart = await chartInput(inflated, spec, 'tree/0/.imagegate-chart.yaml', target, context);
  const [first, ...further] = spec.postRenderers ?? [];
  if (!first) return chart.rendering;
  const findHooks = async () => hookDocuments(await chart.text());
  const hooks = new Set(spec.hooksSkipPostRenderers ? await context.cached(['hooks', chart.key], findHooks) : []);

  const bottom = layerOver(hooks.size > 0 ? withoutDocuments(chart, hooks) : chart, first, 0);
  const root = further.reduce((below, edits, index) => layerOver(below, edits, index + 1), bottom);
  const rendering = await renderBuild({ root, unrestricted: false, context, secret: first.secret }, target);
  const untouched = chart.rendering.resources.filter(({ document }) => hooks.has(document));
  return { ...rendering, resources: [...rendering.resources, ...untouched] };
}
