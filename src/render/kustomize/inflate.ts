import type { RenderContext } from '../../model/render.ts';
import { mappingAt } from '../../model/resource.ts';
import type { ChartSpec, Target, ValuesLayer } from '../../model/target.ts';
import { parseIn } from '../../yaml/parse.ts';
import { decodeText } from '../../yaml/text.ts';
import { scopesOf, textOf } from '../helm/chart.ts';
import { openRelease } from '../helm/release.ts';
import { inflate, type Inflated } from '../helm/template.ts';
import { type ChartUse, chartUse } from './charts.ts';
import type { Written } from './fields.ts';
import { stagedBeside } from './follow.ts';
import type { InputChart } from './layer.ts';
import { type Site, standingIn } from './mount.ts';
import { scanWithOutlines } from './outline.ts';

const holdsWord = (text: string, word: string): boolean =>
  text
    .split(word)
    .some((after, index, parts) => index > 0 && !/[\w.-]/.test(parts[index - 1]!.slice(-1) + after.slice(0, 1)));

async function chartMentions(spec: ChartSpec, text: string, context: RenderContext): Promise<boolean> {
  const { chart: root } = await openRelease(spec, context);
  return scopesOf(root).some(({ chart }) =>
    chart.files.some((name) => /^(values\.yaml$|templates\/)/.test(name) && holdsWord(textOf(chart, name), text)),
  );
}

/** Helm's output as the input of a build. */
export async function chartInput(
  inflated: Inflated,
  spec: ChartSpec,
  staged: string,
  target: Target,
  context: RenderContext,
): Promise<InputChart> {
  const { key, secret, text } = inflated;
  const rendering = await inflated.rendering(target);
  const outline = async () => scanWithOutlines(await text(), context);
  return {
    kind: 'chart',
    staged,
    name: `the chart ${typeof spec.chart === 'string' ? spec.chart : spec.chart.name}`,
    key,
    secret,
    text,
    rendering,
    resources: await context.cached(['outlines', key], outline, { secret }),
    mentions: (words) => chartMentions(spec, words, context),
  };
}

async function fetched(layer: ChartUse['values'][number], context: RenderContext): Promise<ValuesLayer> {
  if (!('url' in layer)) return layer;
  const values = parseIn(layer.url, decodeText(await context.sources.file(layer.url)));
  return { data: mappingAt(values), at: standingIn(layer.at) };
}

/** Kustomize never runs Helm itself: it would fetch into the tree, and lose the way back to the values. */
export async function inflateChart(chart: Written, site: Site, target: Target, context: RenderContext) {
  const { spec: bare, values, includeCrds } = chartUse(chart, site);
  const spec = { ...bare, values: await Promise.all(values.map((layer) => fetched(layer, context))) };
  const inflated = await inflate(spec, context, includeCrds);
  return chartInput(inflated, spec, stagedBeside(site, inflated.key), { ...target, at: chart.locate }, context);
}
