import type { RenderContext, Rendering } from '../../model/render.ts';
import type { ChartSpec, Target } from '../../model/target.ts';
import { explainRelease } from '../../probe/helm/rendering.ts';
import { once, uniqueBy } from '../../system/collections.ts';
import { scopesOf } from './chart.ts';
import { failureOf } from './failure.ts';
import { isSecret, keyOf, openRelease, type Release, scanRelease } from './release.ts';
import { runSteadily } from './steady.ts';

/** A release that is ready to be rendered, before any post-renderer. */
export interface Inflated {
  release: Release;
  /** Covers all that Helm reads, and Helm itself. */
  key: string;
  secret: boolean;
  /** Helm's output. It can hold Secrets, so it is never cached. */
  text(): Promise<string>;
  scanned(): ReturnType<typeof scanRelease>;
  rendering(target: Target): Promise<Rendering>;
}

function remoteCharts(spec: ChartSpec, release: Release): Rendering['charts'] {
  const charts = scopesOf(release.chart)
    .filter(({ chart, prefix }) => (prefix.length === 0 ? typeof spec.chart !== 'string' : chart.fetched))
    .map(({ chart: { name, version } }) => ({ name, version }));
  return charts.length === 0 ? undefined : uniqueBy(charts, (chart) => JSON.stringify(chart));
}

export async function inflateRelease(release: Release, spec: ChartSpec): Promise<Inflated> {
  const output = once(() => runSteadily(release));
  const scanned = () => scanRelease(release, output);
  return {
    release,
    key: await keyOf(release),
    secret: isSecret(release),
    scanned,
    async text() {
      const result = await output();
      if (typeof result !== 'string') throw await failureOf(release, result.refused);
      return result;
    },
    async rendering(target) {
      const result = await scanned();
      if ('refused' in result) throw await failureOf(release, result.refused);
      return { ...(await explainRelease(release, target, result.resources)), charts: remoteCharts(spec, release) };
    },
  };
}

export const inflate = async (spec: ChartSpec, context: RenderContext, includeCrds?: boolean): Promise<Inflated> =>
  inflateRelease(await openRelease(spec, context, includeCrds), spec);
