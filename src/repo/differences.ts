import { once } from '../system/collections.ts';
import { NoVerdict } from '../system/errors.ts';
import { git, gitSync } from './git.ts';
import { LINK_MODE, SUBMODULE_MODE } from './listing.ts';
import type { Replacement } from './stores.ts';

const ABSENT_MODE = '000000';
/** Blobs are read when first needed, this many to a git process. */
const BATCH = 200;

/** Undefined for one that the clone lacks, which matters only if a target reads it. */
function readBlobs(root: string, ids: string[]): (Buffer | undefined)[] {
  const output = gitSync(root, ['cat-file', '--batch'], `${ids.join('\n')}\n`);
  let offset = 0;
  return ids.map(() => {
    const start = output.indexOf('\n', offset) + 1;
    const [, type, size] = output.toString('latin1', offset, start - 1).split(' ');
    offset = type === 'blob' ? start + Number(size) + 1 : start;
    return type === 'blob' ? output.subarray(start, offset - 1) : undefined;
  });
}

/** For each tracked path that differs from the working tree, what `commit` holds there. */
export async function differencesFrom(root: string, commit: string): Promise<Map<string, Replacement>> {
  const options = ['--raw', '-z', '--no-renames', '--no-abbrev', '--no-relative', '--ignore-submodules=dirty'];
  const fields = (await git(root, ['diff', ...options, commit, '--'])).split('\0');
  const differences = new Map<string, Replacement>();
  let batch: { ids: string[]; blobs(): (Buffer | undefined)[] } | undefined;
  for (let index = 0; index + 1 < fields.length; index += 2) {
    const [mode, , id] = fields[index]!.slice(1).split(' ');
    const file = fields[index + 1]!;
    if (mode === ABSENT_MODE || mode === SUBMODULE_MODE) {
      differences.set(file, null);
      continue;
    }
    if (!batch || batch.ids.length === BATCH) {
      const ids: string[] = [];
      batch = { ids, blobs: once(() => readBlobs(root, ids)) };
    }
    const [{ blobs }, position] = [batch, batch.ids.push(id!) - 1];
    const read = () => {
      const blob = blobs()[position];
      if (!blob) throw new NoVerdict(`The clone lacks the base's version of ${file}. Fetch it without a filter.`);
      return blob;
    };
    differences.set(file, { kind: mode === LINK_MODE ? 'link' : 'file', read });
  }
  return differences;
}
