import type { Inputs, RenderContext } from '../model/render.ts';
import type { Spec, Target } from '../model/target.ts';
import type { Policy } from '../policy/policy.ts';
import { kustomizationFiles } from '../render/kustomize/kustomization.ts';
import { inputsOf } from '../render/renderers.ts';
import { inside } from '../repo/paths.ts';
import type { Revision } from '../repo/revision.ts';
import { redirect } from '../sources/redirect.ts';
import type { Marked } from './markers.ts';
import { isDiscovered } from './target.ts';

/** The URLs that a spec itself reads from. Undefined when its files may name any. */
function urlsOf(spec: Spec): string[] | undefined {
  if (spec.kind !== 'chart' && spec.kind !== 'manifests') return undefined;
  const layers = spec.kind === 'chart' ? spec.values.flatMap((layer) => ('file' in layer && layer.checkout) || []) : [];
  const urls = [spec.checkout, ...layers].flatMap((checkout) => (checkout && 'url' in checkout ? checkout.url : []));
  if (spec.kind === 'manifests') return urls;
  return typeof spec.chart === 'string' ? undefined : [...urls, `${spec.chart.repo}/${spec.chart.name}`];
}

/** The folders of this repository to which the policy's `sources` may send the spec. */
function sourceFolders(spec: Spec, policy: Policy): string[] {
  const urls = urlsOf(spec);
  const used = policy.sources.filter((source) => urls?.some((url) => redirect(url, { sources: [source] })) ?? true);
  return used.flatMap(({ from }) => {
    const to = redirect(from, policy);
    const folder = to && 'folder' in to ? inside('.', to.folder) : undefined;
    // The root stands for this git repository, which no chart depends on.
    return folder === undefined || (folder === '.' && spec.kind === 'chart' && !urls) ? [] : [folder];
  });
}

/** All that a change can touch the target through, and all that it deploys. */
export function inputsOfTarget(
  target: Target,
  { tree, policy }: RenderContext,
  { links }: Revision,
  marked: Marked,
): Inputs {
  const { spec, dir } = target;
  const selfContained = isDiscovered(target) && spec.kind === 'chart' && !marked.leadingOut.overlaps([dir]);
  if (selfContained && policy.sources.length === 0) return { reads: [dir], claims: [dir] };

  const { reads, claims: parts, remote } = inputsOf(spec, tree);
  const isBuilt = spec.kind === 'kustomize' && !spec.checkout;
  const claims = isBuilt
    ? [...kustomizationFiles({ mount: { tree, copies: spec.copies }, dir: spec.dir }), ...parts]
    : parts;
  return {
    reads: [...reads, ...(target.reads ?? []), ...(remote ? sourceFolders(spec, policy) : [])],
    claims: links.length > 0 ? claims.flatMap((path) => [path, tree.realPath(path)]) : claims,
  };
}
