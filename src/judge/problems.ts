import type { Problem, ResolvedImage } from '../model/record.ts';
import type { Target } from '../model/target.ts';
import { verifyImages } from '../rules/existence.ts';
import { judge } from '../rules/rules.ts';
import { droppedNotes } from '../targets/dropped.ts';
import type { Scope } from '../targets/scope.ts';
import { failuresOf, needingValues, type Rendered } from './failures.ts';
import { grade, type Graded, strictest } from './grade.ts';
import type { Reading } from './resolve.ts';

export interface Examined {
  rendered: Rendered;
  /** Those of the judged targets, as the side's own policy resolves them. */
  images: ResolvedImage[];
  /** Of the judged targets, and the ineffective overrides of the others that were rendered. */
  problems: Graded[];
  /** The exceptions of the side's own policy that waive something. */
  used: Set<Graded['exception']>;
  notes: string[];
}

async function renderedIn({ side, judged }: Scope): Promise<Rendered> {
  const renderings = await Promise.all(judged.map((target) => side.render(target)));
  return new Map(judged.flatMap((target, index) => (renderings[index] ? [[target, renderings[index]]] : [])));
}

const valuesNote = ({ name }: Target) =>
  `${name} needs values that it has no default for, so it was judged with its ci/ values only.`;

/** Applies the rules under each of the side's policies. `toVerify` picks the images to ask the registries for. */
export async function examine(
  scope: Scope,
  readings: Reading[],
  toVerify?: (image: ResolvedImage) => boolean,
): Promise<Examined> {
  const rendered = await renderedIn(scope);
  const incomplete = needingValues(rendered, scope.graph.targets);
  const { resolution } = readings[0]!;
  const images = resolution.images.filter(({ slot }) => rendered.has(slot.target));
  const failures = [...rendered]
    .filter(([target]) => !incomplete.includes(target))
    .flatMap(([target, rendering]) => failuresOf(target, rendering, scope.side.revision.tree));
  // The last policy is the merged one: a change cannot name a host for us to contact.
  const absent = toVerify ? await verifyImages(images.filter(toVerify), readings.at(-1)!.policy) : [];

  const isReported = ({ target, rule }: Problem) => rendered.has(target) || rule === 'ineffective-override';
  const byPolicy = await Promise.all(
    readings.map(async ({ policy, resolution: resolved }) =>
      grade([...failures, ...(await judge(resolved, policy)).filter(isReported), ...absent], policy),
    ),
  );
  const notes = [
    ...scope.graph.notes,
    ...droppedNotes(scope.graph),
    ...[...rendered].flatMap(([target, rendering]) => [...(target.notes ?? []), ...(rendering.notes ?? [])]),
    ...incomplete.map(valuesNote),
    ...resolution.notes,
  ];
  const used = new Set(byPolicy[0]!.map(({ exception }) => exception));
  return { rendered, images, problems: strictest(byPolicy), used, notes };
}
