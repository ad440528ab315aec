import type { Renderer } from '../../model/render.ts';
import type { ChartSpec } from '../../model/target.ts';
import { chartInputs } from './inputs.ts';

export const helmRenderer: Renderer<ChartSpec> = {
  inputs: chartInputs,
  async render(spec, target, context) {
    const { inflate } = await import('./template.ts');
    const chart = await inflate(spec, context, { upgrades: !spec.neverUpgraded });
    if (!spec.postRenderers?.length) return chart.rendering(target);
    const { postRender } = await import('../kustomize/post-render.ts');
    return postRender(chart, spec, target, context);
  },
};
