import type { RenderedResource } from '../../model/render.ts';
import type { ResourceId } from '../../model/resource.ts';
import type { Written } from '../../render/kustomize/fields.ts';
import type { Layer } from '../../render/kustomize/layer.ts';
import type { ImageEntry } from './entry.ts';
import type { Replacement } from './replacements.ts';
import type { Fragment } from './route.ts';

/** Something that a kustomization may do to a resource's fields. */
export type Change = { layer: Layer } & (
  | { kind: 'write'; fragment: Fragment; /** Names a patch that is not for one resource alone. */ broad?: string }
  | { kind: 'image'; entry: ImageEntry }
  | { kind: 'copy'; replacement: Replacement }
);

/** A resource on its way through a build. */
export interface Subject {
  kind: string;
  /** Every name that it has had, the latest first. */
  names: [string, ...string[]];
  namespaces: (string | undefined)[];
  /** In the order that Kustomize makes them. The first writes the resource itself. */
  changes: Change[];
  /** What Helm rendered, if it comes from a chart. */
  upstream?: RenderedResource;
}

export function subjectOf({ kind, name, namespace }: ResourceId, whole: Written<unknown>, layer: Layer): Subject {
  const fragment: Fragment = { pointer: [], ...whole };
  return { kind, names: [name], namespaces: [namespace], changes: [{ kind: 'write', fragment, layer }] };
}

/** A name can differ from the one foreseen by a generator's hash, or by the work of a patch or plugin. */
function likeness({ names, namespaces }: Subject, { name, namespace }: ResourceId): number {
  const held = names.find((former) => name.includes(former))?.length ?? 0;
  return 2 * held + (namespaces[0] === namespace ? 1 : 0);
}

/** The subjects that a resource of the output is most likely to be. */
export function subjectsLike(resource: ResourceId, ofItsKind: Subject[]): Subject[] {
  const scores = ofItsKind.map((subject) => likeness(subject, resource));
  const best = scores.reduce((most, score) => Math.max(most, score), 0);
  return ofItsKind.filter((_, index) => scores[index] === best);
}
