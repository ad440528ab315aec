import fs from 'node:fs';
import path from 'node:path';
import type { CheckOptions } from '../model/options.ts';
import { type InForce, policiesInForce } from '../policy/in-force.ts';
import { loadHeadPolicy } from '../policy/load.ts';
import { MANIFEST_FILE } from '../render/manifest-file.ts';
import { baseCommit } from '../repo/base.ts';
import { PathSet } from '../repo/path-set.ts';
import { isWithin } from '../repo/paths.ts';
import { nameIn, openRepository, type Repository } from '../repo/repository.ts';
import { type Revision, revise } from '../repo/revision.ts';
import { replacedBy } from '../repo/stores.ts';
import { NoVerdict } from '../system/errors.ts';
import { MARKERS } from './markers.ts';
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

function pathsIn({ root, head }: Repository, { cwd, paths = [], base }: CheckOptions): string[] {
  return paths.map((given) => {
    const named = nameIn(root, path.resolve(fs.realpathSync(cwd), given));
    if (named === undefined)
      throw new NoVerdict(`${given} is outside ${root}. Run the check there, or pipe the file to "check -".`);
    // With a base, the change may have deleted it.
    if (!base && !head.isFile(named) && !head.isDir(named)) throw new NoVerdict(`${given} does not exist.`);
    return named;
  });
}

/** A path that is asked for by name is checked even if git ignores it, as it does a pipeline's output. */
function withIgnored(revision: Revision, paths: string[]): Revision {
  const ignored = paths.filter((named) => !revision.files.some((file) => isWithin(file, named)));
  const files = ignored.flatMap((named) => (revision.tree.isFile(named) ? [named] : revision.tree.filesBelow(named)));
  return files.length > 0 ? { ...revision, files: [...revision.files, ...files] } : revision;
}

async function headRevision(
  repository: Repository,
  { input, edited }: CheckOptions,
  paths: string[],
): Promise<Revision> {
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
  const working = withIgnored(await repository.workingTree(), paths);
  return edited ? revise(working, replacedBy(edited)) : working;
}

async function sparseNotes(repository: Repository): Promise<string[]> {
  const { length } = (await repository.listing()).absent.filter((file) => MANIFEST_FILE.test(file));
  return length > 0
    ? [`The checkout is sparse: ${length} YAML or JSON files are not in it, and were not checked.`]
    : [];
}

/** Opens the working tree and, if there is one, the base, each under the policies that hold for it. */
export async function openSides(options: CheckOptions): Promise<Sides> {
  const repository = await openRepository(options.cwd);
  const { root } = repository;
  const paths = pathsIn(repository, options);
  const findBase = async () => {
    const commit = options.base && (await baseCommit(repository, options.base));
    return commit === undefined ? undefined : { commit, revision: await repository.at(commit) };
  };
  // The git processes run side by side, and while the policy is read.
  const [revision, base, , policy] = await Promise.all([
    headRevision(repository, options, paths),
    findBase(),
    options.input ?? repository.mentioning(MARKERS),
    Promise.resolve().then(() => loadHeadPolicy(root, repository.head, options)),
  ]);
  const own = options.edited ? loadHeadPolicy(root, revision.tree, options) : policy;
  const inForce: InForce = base
    ? policiesInForce(root, own, base.revision, options)
    : { head: [own], base: [own], changed: true, notes: [] };
  const offline = options.offline ?? false;
  return {
    head: await openSide(repository, revision, inForce.head, offline),
    base: base && (await openSide(repository, base.revision, inForce.base, offline)),
    commit: base?.commit,
    changed: new PathSet(base?.revision.changed),
    everything: inForce.changed,
    paths: paths.length > 0 ? new PathSet(paths) : undefined,
    notes: [...inForce.notes, ...(options.input ? [] : await sparseNotes(repository))],
  };
}
