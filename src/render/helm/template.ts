import type { RenderContext, Rendering } from '../../model/render.ts';
import type { ChartSpec, Target } from '../../model/target.ts';
import { explainRelease } from '../../probe/helm/rendering.ts';
import { once, uniqueBy } from '../../system/collections.ts';
import { scopesOf } from './chart.ts';
import { failureOf } from './failure.ts';
import { isSecret, keyOf, openRelease, type Release, runRelease, scanRelease } from './release.ts';
import { withUpgrade } from './upgrade.ts';

/** A release that is ready to be rendered, before any post-renderer. */
export interface Inflated {
  /** Covers all that Helm reads, and Helm itself. */
  key: string;
  secret: boolean;
  /** Helm's output. It can hold Secrets, so it is never cached. */
  text(): Promise<string>;
  rendering(target: Target): Promise<Rendering>;
}

function remoteCharts(spec: ChartSpec, release: Release): Rendering['charts'] {
  const charts = scopesOf(release.chart)
    .filter(({ chart, prefix }) => (prefix.length === 0 ? typeof spec.chart !== 'string' : chart.fetched))
    .map(({ chart: { name, version } }) => ({ name, version }));
  return charts.length === 0 ? undefined : uniqueBy(charts, (chart) => JSON.stringify(chart));
}

export async function inflate(
  spec: ChartSpec,
  context: RenderContext,
  options: { includeCrds?: boolean; upgrades?: boolean } = {},
): Promise<Inflated> {
  const release = await openRelease(spec, context, options.includeCrds);
  const output = once(() => runRelease(release));
  return {
    key: await keyOf(release),
    secret: isSecret(release),
    async text() {
      const result = await output();
      if (typeof result !== 'string') throw await failureOf(release, result.refused);
      return result;
    },
    async rendering(target) {
      const result = await scanRelease(release, output);
      if ('refused' in result) throw await failureOf(release, result.refused);
      const installed = {
        ...(await explainRelease(release, target, result.resources)),
        charts: remoteCharts(spec, release),
      };
      return options.upgrades ? withUpgrade(release, spec, target, installed) : installed;
    },
  };
}
