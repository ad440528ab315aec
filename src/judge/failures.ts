import { Unknowable } from '../gitops/unknown.ts';
import type { Spot } from '../model/place.ts';
import { detailAt, type Problem } from '../model/record.ts';
import type { Rendering } from '../model/render.ts';
import type { Target } from '../model/target.ts';
import type { Tree } from '../model/tree.ts';
import { kustomizationIn } from '../render/kustomize/file.ts';
import { childOf } from '../repo/paths.ts';
import { groupBy } from '../system/collections.ts';
import type { RenderError } from '../system/errors.ts';
import { isDiscovered } from '../targets/target.ts';

export type Rendered = Map<Target, Rendering>;

/** A failure that names no place stands where its target is written down. */
function placeOfFailure(error: RenderError, target: Target, tree: Tree): Promise<Spot> | Spot {
  const { spec, dir } = target;
  const at = (error instanceof Unknowable && error.clues.at) || target.at;
  if (error.place) return { ...error.place, exact: true };
  if (at) return at([]);
  const file =
    spec.kind === 'manifests' ? spec.files[0] : spec.kind === 'kustomize' ? kustomizationIn(tree, dir) : undefined;
  return { file: file ?? childOf(dir, 'Chart.yaml'), line: 1, column: 1, exact: false };
}

/** Charts that ask for a value which they have no default for. Their `ci/` values show what they deploy. */
export function needingValues(rendered: Rendered, planned: Target[]): Target[] {
  const charts = planned.filter((target) => isDiscovered(target) && target.spec.kind === 'chart');
  return [...groupBy(charts, ({ dir }) => dir).values()]
    .filter(
      ([defaults, ...withValues]) => withValues.length > 0 && rendered.get(defaults)?.failures?.some(asksForValue),
    )
    .map(([defaults]) => defaults);
}

const asksForValue = ({ message }: Error) => /execution error at|don't meet the specifications/.test(message);

function whatFailed(target: Target): string {
  if (target.spec.kind === 'manifests' && isDiscovered(target)) return 'A manifest could not be read';
  return `${target.name === '.' ? 'The root folder' : target.name} could not be rendered`;
}

/** Nobody chose the defaults of a discovered chart, so its own complaint does not tell what to do. */
function adviceOn(error: RenderError, target: Target): string {
  const { spec } = target;
  if (!isDiscovered(target) || spec.kind !== 'chart' || spec.values.length > 0 || !asksForValue(error)) return '';
  const stop = /[.!?]$/.test(error.message) ? '' : '.';
  return `${stop} If the chart needs values, put them in its ci/test-values.yaml, or under "targets" in the policy.`;
}

/** What could not be rendered, or was rendered without something that could set an image. */
export function failuresOf(target: Target, { failures = [] }: Rendering, tree: Tree): Problem[] {
  const failed = failures.map((error): Problem => ({
    rule: 'render-failed',
    message: `${whatFailed(target)}, so its images were not checked. ${error.message}${adviceOn(error, target)}`,
    target,
    subject: target.name,
    detail: async () => ({ spot: await placeOfFailure(error, target, tree), related: [], remedy: error.remedy }),
  }));
  const gaps = (target.gaps ?? []).map(({ reference, message, at }): Problem => ({
    rule: 'unresolved-image',
    message,
    target,
    subject: reference,
    detail: detailAt(at, []),
  }));
  return [...failed, ...gaps];
}
