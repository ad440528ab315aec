import type { CheckOptions } from '../model/options.ts';
import { type InForce, policiesInForce } from '../policy/in-force.ts';
import { loadHeadPolicy } from '../policy/load.ts';
import { baseCommit } from '../repo/base.ts';
import { PathSet } from '../repo/path-set.ts';
import { openRepository, type Repository } from '../repo/repository.ts';
import { type Revision, revise } from '../repo/revision.ts';
import { replacedBy } from '../repo/stores.ts';
import { MARKERS } from './markers.ts';
import { ownFolder, pathsIn, withIgnored } from './narrowing.ts';
import { sparseNotes, unusedPolicyNotes } from './passed-over.ts';
import { openSide, type Side } from './side.ts';

export interface Sides {
  head: Side;
  base?: Side;
  commit?: string;
  changed: PathSet;
  /** Whether every target is touched. */
  everything: boolean;
  paths?: PathSet;
  notes: string[];
}

const STANDARD_INPUT = '<stdin>';

async function headRevision(repository: Repository, { input, edited, tracked }: CheckOptions): Promise<Revision> {
  if (input) {
    const unlisted: Revision = {
      tree: repository.head,
      files: [],
      changed: [],
      links: [],
      mentioning: async () => [STANDARD_INPUT],
    };
    return {
      ...revise(unlisted, replacedBy(new Map([[STANDARD_INPUT, input]]))),
      files: [],
      input: STANDARD_INPUT,
      mentioning: unlisted.mentioning,
    };
  }
  const working = await (tracked ? repository.trackedTree() : repository.workingTree());
  return edited ? revise(working, replacedBy(edited)) : working;
}

/** Opens the working tree and, if there is one, the base, each under the policies that hold for it. */
export async function openSides(options: CheckOptions): Promise<Sides> {
  const repository = await openRepository(options.cwd);
  const { root } = repository;
  const named = pathsIn(repository, options);
  const findBase = async () => {
    const commit = options.base && (await baseCommit(repository, options.base));
    return commit === undefined ? undefined : { commit, revision: await repository.at(commit, options.tracked) };
  };
  // The git processes run side by side, and while the policy is read.
  const [revision, base, , policy] = await Promise.all([
    headRevision(repository, options),
    findBase(),
    options.input ?? repository.mentioning(MARKERS),
    Promise.resolve().then(() => loadHeadPolicy(root, repository.head, options)),
  ]);
  const own = options.edited ? loadHeadPolicy(root, revision.tree, options) : policy;
  const inForce: InForce = base
    ? policiesInForce(root, own, base.revision, options)
    : { head: [own], base: [own], changed: true, notes: [] };
  const paths = named.length > 0 ? named : ownFolder(inForce, options);
  const offline = options.offline ?? false;
  return {
    head: await openSide(repository, withIgnored(revision, paths), inForce.head, offline),
    base: base && (await openSide(repository, base.revision, inForce.base, offline)),
    commit: base?.commit,
    changed: new PathSet(base?.revision.changed),
    everything: inForce.changed,
    paths: paths.length > 0 ? new PathSet(paths) : undefined,
    notes: [
      ...inForce.notes,
      ...unusedPolicyNotes(revision, own.file),
      ...(options.input ? [] : await sparseNotes(repository)),
    ],
  };
}
