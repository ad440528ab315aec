import type { Renderer } from '../../model/render.ts';
import type { ChartSpec } from '../../model/target.ts';
import { chartInputs } from './inputs.ts';

export const helmRenderer: Renderer<ChartSpec> = {
  inputs: chartInputs,
  render: async (spec, target, context) => (await import('./lifecycle.ts')).renderChart(spec, target, context),
};
