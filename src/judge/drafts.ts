import { placeOf } from '../model/place.ts';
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

async function fixOf({ advice, edits }: Remedy, tree: Tree): Promise<Fix> {
  const changes = edits.length > 0 ? (await editing()).lineChanges(edits, tree) : undefined;
  return { description: advice, edits: changes ? edits : [], changes: changes ?? [] };
}

/** Places a problem on its line, with its fix. */
export async function draftOf(problem: Graded, tree: Tree, findCause?: CauseFinder): Promise<Draft> {
  const { spot, related, remedy } = await problem.detail();
  const place = { ...placeOf(spot), related };
  return {
    ...identityOf(problem),
    message: problem.message,
    ...place,
    fix: remedy && (await fixOf(remedy, tree)),
    cause: await findCause?.(place, problem.target),
    waivedBecause: problem.exception?.reason,
  };
}
