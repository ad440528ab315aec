import { withoutReplaced } from '../gitops/replaced.ts';
import type { Inputs, RenderContext, Renderer, Rendering } from '../model/render.ts';
import type { Spec, Target, UnknownSpec } from '../model/target.ts';
import type { Tree } from '../model/tree.ts';
import { RenderError } from '../system/errors.ts';
import { YamlError } from '../yaml/parse.ts';
import { helmRenderer } from './helm/renderer.ts';
import { helmfileRenderer } from './helmfile.ts';
import { kustomizeRenderer } from './kustomize/renderer.ts';
import { manifestsRenderer } from './manifests.ts';

const unknownRenderer: Renderer<UnknownSpec> = {
  inputs: ({ chart }) => (chart === undefined ? { reads: [], claims: [] } : { reads: [chart], claims: [chart] }),
  render: ({ reason }) => Promise.reject(new RenderError(reason)),
};

const RENDERERS: { [Kind in Spec['kind']]: Renderer<Extract<Spec, { kind: Kind }>> } = {
  manifests: manifestsRenderer,
  chart: helmRenderer,
  kustomize: kustomizeRenderer,
  helmfile: helmfileRenderer,
  unknown: unknownRenderer,
};

const rendererOf = (spec: Spec): Renderer<Spec> => RENDERERS[spec.kind];

export const inputsOf = (spec: Spec, tree: Tree): Inputs => rendererOf(spec).inputs(spec, tree);

/** A target that cannot be rendered comes back empty, with the failure. */
export async function render(target: Target, context: RenderContext): Promise<Rendering> {
  try {
    return withoutReplaced(await rendererOf(target.spec).render(target.spec, target, context), target);
  } catch (error) {
    const failure = error instanceof YamlError ? new RenderError(`Its output is not YAML: ${error.message}`) : error;
    if (!(failure instanceof RenderError)) throw error;
    return { resources: [], outcomes: [], failures: [failure] };
  }
}
