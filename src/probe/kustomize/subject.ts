import type { RenderedResource } from '../../model/render.ts';
import type { Mapping, ResourceId } from '../../model/resource.ts';
import type { Layer } from '../../render/kustomize/layer.ts';
import type { ImageEntry } from './entry.ts';
import { matchesWhole } from './pattern.ts';
import type { Replacement } from './replacements.ts';
import type { Fragment } from './route.ts';

/** Something that a kustomization may do to a resource's fields. */
export type Change = { layer: Layer } & (
  | { kind: 'write'; fragment: Fragment }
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

/** Its `kind`, `name` and `namespace` are read. Labels are not: a wrong match is told by the value that it gives. */
export type Selector = Mapping;

export function selects({ kind, name, namespace }: Selector, subject: Subject): boolean {
  const accepts = (pattern: unknown, values: (string | undefined)[]) =>
    !pattern || values.some((value) => matchesWhole(String(pattern), value ?? 'default'));
  return accepts(kind, [subject.kind]) && accepts(name, subject.names) && accepts(namespace, subject.namespaces);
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
