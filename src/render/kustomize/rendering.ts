import type { Rendering } from '../../model/render.ts';
import type { Target } from '../../model/target.ts';
import { type Build, cachedBuild } from './build.ts';
import { allCharts } from './layer.ts';
import { scanWithOutlines } from './outline.ts';

/** Builds, and joins what is known of the result with what is known of the charts in it. */
export async function renderBuild(build: Build, target: Target): Promise<Rendering> {
  const [built, { traceBuild }] = await Promise.all([
    cachedBuild(build, 'resources', (output) => scanWithOutlines(output, build.context)),
    // Loads while Kustomize runs.
    import('../../probe/kustomize/trace.ts'),
  ]);
  const { resources, outcomes } = await traceBuild(build, built, target);
  const charts = allCharts(build.root).map(({ rendering }) => rendering);
  return {
    resources,
    outcomes: [...charts.flatMap((chart) => chart.outcomes.map((outcome) => ({ ...outcome, target }))), ...outcomes],
    charts: charts.length > 0 ? charts.flatMap((chart) => chart.charts ?? []) : undefined,
    notes: charts.flatMap((chart) => chart.notes ?? []),
  };
}
