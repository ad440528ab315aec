import type { Renderer } from '../../model/render.ts';
import type { KustomizeSpec } from '../../model/target.ts';
import { kustomizeInputs } from './inputs.ts';

export const kustomizeRenderer: Renderer<KustomizeSpec> = {
  inputs: kustomizeInputs,
  async render(spec, target, context) {
    const { renderKustomization } = await import('./render.ts');
    return renderKustomization(spec, target, context);
  },
};
