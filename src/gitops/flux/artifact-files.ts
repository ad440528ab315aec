import path from 'node:path';
import { minimatch } from 'minimatch';
import type { Surroundings } from '../../model/gitops.ts';
import type { Checkout } from '../../model/target.ts';
import { isWithin } from '../../repo/paths.ts';
import { fixedPart, namesBelow } from '../listing.ts';
import { pathIn, readsIn } from '../origin.ts';
import { DECLARE_OR_WAIVE } from '../unknown.ts';
import type { Copy } from './artifact.ts';
import { keptBy } from './ignore.ts';
import { openSource } from './source.ts';

const { basename, join, relative } = path.posix;
const GLOB = { dot: true, nonegate: true, nocomment: true, noext: true };

/** Where a copy puts a file of its source, as `cp` would; undefined if it does not take the file. */
function destinationOf(file: string, { from, to }: Copy, isFolder: (path: string) => boolean): string | undefined {
  const fixed = fixedPart(from);
  if (/[*?[]/.test(from)) {
    if (!minimatch(file, from, GLOB)) return undefined;
    // Only a folder named in full before `/**` is cut off.
    return join(to, from === `${fixed}/**` ? relative(fixed, file) : file);
  }
  if (file !== fixed) return join(to, basename(fixed), relative(fixed, file));
  return to === '' || to.endsWith('/') || isFolder(to) ? join(to, basename(file)) : join(to);
}

function isExcluded(file: string, { field, from }: Copy): boolean {
  const names = [file, relative(fixedPart(from), file)];
  const patterns = field.get('exclude').list((pattern) => pattern.required());
  return patterns.some((pattern) => names.some((name) => minimatch(name, pattern, { ...GLOB, matchBase: true })));
}

/** The files of an artifact, each with the file that it is a copy of. */
export async function artifactFiles(copies: Copy[], surroundings: Surroundings) {
  const files = new Map<string, string>();
  const checkouts = new Map<string | undefined, Checkout | undefined>();
  const isFolder = (dir: string) => [...files.keys()].some((file) => file.startsWith(`${dir}/`));

  for (const copy of copies) {
    const { field, strategy } = copy;
    const fixed = fixedPart(copy.from);
    const source = await openSource(copy.source, [fixed], surroundings);
    const isKept = keptBy(source);
    const taken = namesBelow(source.tree, source.root).filter((file) => isWithin(file, fixed));
    checkouts.set(JSON.stringify(source.checkout), source.checkout);
    const reads = readsIn(source, [pathIn(source, fixed, field)]);
    if (taken.length === 0) throw field.get('from').fault(`matches no file: ${copy.from}`, reads);
    if (checkouts.size > 1) throw field.fault(`adds a second repository to its artifact. ${DECLARE_OR_WAIVE}`, reads);

    for (const file of taken) {
      const to = destinationOf(file, copy, isFolder);
      const from = join(source.root, file);
      if (to === undefined || !isKept(from) || isExcluded(file, copy)) continue;
      if (to.startsWith('../')) throw field.get('to').fault('leads out of the artifact');
      if (strategy === 'Extract' || (strategy === 'Merge' && files.has(to))) {
        throw field.fault(
          `has the strategy ${strategy}, which is not followed for manifests. ${DECLARE_OR_WAIVE}`,
          reads,
        );
      }
      files.set(to, from);
    }
  }
  return { files, checkout: [...checkouts.values()][0] };
}
