import { type Place, placeOf } from '../model/place.ts';
import type { Remedy } from '../model/record.ts';
import type { Fix } from '../model/report.ts';
import type { Tree } from '../model/tree.ts';
import { once } from '../system/collections.ts';
import type { CauseFinder } from './cause.ts';
import type { Graded } from './grade.ts';
import type { Draft, Identity } from './judgement.ts';

const editing = once(() => import('../fix/changes.ts'));

export const identityOf = ({ rule, severity, image, target, resource, container, subject }: Graded): Identity => ({
  rule,
  severity,
  image,
  target: target.name,
  resource,
  container,
  subject,
});

async function fixOf(remedy: Remedy, tree: Tree): Promise<Fix> {
  const edits = remedy.edits.map((edit) => ({ ...edit, file: tree.realPath(edit.file) }));
  const changes = edits.length > 0 ? (await editing()).lineChanges(edits, tree) : undefined;
  return { description: remedy.advice, edits: changes ? edits : [], changes: changes ?? [] };
}

/** Places a problem on its line, with its fix. */
export async function draftOf(problem: Graded, tree: Tree, findCause?: CauseFinder): Promise<Draft> {
  const { spot, related, remedy } = await problem.detail();
  // A link is not where a person edits, and takes no annotation.
  const real = <P extends Place>(place: P): P => ({ ...place, file: tree.realPath(place.file) });
  const place = { ...real(placeOf(spot)), related: related.map(real) };
  return {
    ...identityOf(problem),
    message: problem.message,
    ...place,
    fix: remedy && (await fixOf(remedy, tree)),
    cause: await findCause?.(place, problem.target),
    waivedBecause: problem.exception?.reason,
  };
}
