import type { Place } from '../model/place.ts';
import type { Target } from '../model/target.ts';
import { git } from '../repo/git.ts';
import { PathSet } from '../repo/path-set.ts';
import { remember, unique } from '../system/collections.ts';
import type { Side } from '../targets/side.ts';
import { ancestryOf } from '../targets/target.ts';

/** A run of changed lines in the head. A deletion has none, and stands on the line before it. */
interface Hunk {
  first: number;
  count: number;
  text: string;
}

interface Subject extends Place {
  related: Place[];
}

const MAX_FILES = 20;
const IMAGE_WORDS = /image|registry|repository|newName|enabled|version/i;

export type CauseFinder = (finding: Subject, target: Target) => Promise<Place | undefined>;

/** Finds the changed line that brought a finding whose own line did not change, so that it shows in the diff. */
export function causeFinder(head: Side, base: Side, commit: string): CauseFinder {
  const { changed, tree: before } = base.revision;
  const isChanged = new Set(changed);
  const known = new Map<string, Promise<Hunk[]>>();

  async function readHunks(file: string): Promise<Hunk[]> {
    if (!isChanged.has(file)) return [];
    if (!before.isFile(file)) return [{ first: 1, count: Infinity, text: 'image' }];
    const options = ['--unified=0', '--no-color', '--no-ext-diff', '--no-textconv', '--no-renames', '--text'];
    const patch = await git(head.repository.root, ['--literal-pathspecs', 'diff', ...options, commit, '--', file]);
    return patch
      .split(/^@@ -\S+ \+/m)
      .slice(1)
      .map((hunk) => {
        const [, first, count = '1'] = /^(\d+)(?:,(\d+))?/.exec(hunk)!;
        return { first: Math.max(1, Number(first)), count: Number(count), text: hunk.slice(hunk.indexOf('\n')) };
      });
  }
  const hunksOf = (file: string) => remember(known, file, () => readHunks(file));
  const isInDiff = async ({ file, line }: Place) =>
    (await hunksOf(file)).some(({ first, count }) => line >= first && line < first + count);

  const suspects = new Map<Target, string[]>();
  /** The changed files that lead to the target, its own first. A deleted one has no line to stand on, so it is last. */
  const filesBehind = (target: Target) =>
    remember(suspects, target, () => {
      const read = ancestryOf(target).flatMap((reader) => {
        const reads = new PathSet(head.reads(reader));
        return changed.filter((file) => reads.overlaps([file]));
      });
      const policy = changed.filter((file) => head.policies.some((each) => each.file === file));
      const files =
        read.length + policy.length > 0
          ? [...read, ...policy]
          : changed.filter((file) => /\.(ya?ml|json|toml)$/.test(file));
      const isGone = (file: string) => Number(!head.revision.tree.isFile(file));
      return unique(files)
        .toSorted((a, b) => isGone(a) - isGone(b))
        .slice(0, MAX_FILES);
    });

  return async (finding, target) => {
    if (await isInDiff(finding)) return undefined;
    for (const { file, line, column } of finding.related)
      if (await isInDiff({ file, line, column })) return { file, line, column };
    const files = unique([finding.file, ...filesBehind(target)]);
    const hunks = (
      await Promise.all(files.map(async (file) => (await hunksOf(file)).map((hunk) => ({ ...hunk, file }))))
    ).flat();
    const hunk = hunks.find(({ text }) => IMAGE_WORDS.test(text)) ?? hunks[0];
    return hunk && { file: hunk.file, line: hunk.first, column: 1 };
  };
}
