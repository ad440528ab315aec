import fs from 'node:fs';
import path from 'node:path';
import type { CheckOptions } from '../model/options.ts';
import type { InForce } from '../policy/in-force.ts';
import { dirOf, isWithin } from '../repo/paths.ts';
import { nameIn, type Repository } from '../repo/repository.ts';
import type { Revision } from '../repo/revision.ts';
import { unique } from '../system/collections.ts';
import { NoVerdict } from '../system/errors.ts';

export function pathsIn({ root, head }: Repository, { cwd, paths = [], base }: CheckOptions): string[] {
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
export function withIgnored(revision: Revision, paths: string[]): Revision {
  const ignored = paths.filter((named) => !revision.files.some((file) => isWithin(file, named)));
  const files = ignored.flatMap((named) => (revision.tree.isFile(named) ? [named] : revision.tree.filesBelow(named)));
  return files.length > 0 ? { ...revision, files: [...revision.files, ...files] } : revision;
}

/** A folder with a policy of its own is checked alone. A change cannot narrow the check by adding one. */
export function ownFolder({ head, base }: InForce, { config, input }: CheckOptions): string[] {
  const folders = unique([...head, ...base].map(({ file = '' }) => dirOf(file)));
  return config === undefined && !input && folders.length === 1 && folders[0] !== '.' ? folders : [];
}
