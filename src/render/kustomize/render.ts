import type { Locator } from '../../model/place.ts';
import type { RenderContext, Rendering } from '../../model/render.ts';
import type { KustomizeSpec, Target } from '../../model/target.ts';
import { rootKustomization } from './edits.ts';
import { within } from './follow.ts';
import { Loader } from './load.ts';
import { mountOf, siteAt } from './mount.ts';
import { renderBuild } from './rendering.ts';

export async function renderKustomization(
  spec: KustomizeSpec,
  target: Target,
  context: RenderContext,
): Promise<Rendering> {
  const { checkout, copies, dir } = spec;
  const tree = checkout ? await context.sources.checkout(checkout) : context.tree;
  const site = siteAt({ ...mountOf(tree, checkout, target.at), copies }, dir);
  const declared: Locator = target.at ?? (async () => ({ file: dir, line: 1, column: 1, exact: false }));
  const unrestricted = spec.unrestricted === true || spec.resources !== undefined;

  const loader = new Loader(target, context, unrestricted);
  const root = await within(site, () => loader.load(site, rootKustomization(spec, site, declared)));
  return renderBuild({ root, unrestricted, context, secret: spec.edits?.secret }, target);
}
