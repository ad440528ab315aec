import type { CheckOptions } from '../model/options.ts';
import { NoVerdict } from '../system/errors.ts';
import { git, tryGit } from './git.ts';
import type { Repository } from './repository.ts';

/** The commit to compare with. */
export async function baseCommit(
  { root, isClone }: Repository,
  base: NonNullable<CheckOptions['base']>,
): Promise<string> {
  if ('commit' in base) return base.commit;
  const { ref } = base;
  if (!isClone) throw new NoVerdict(`A base needs a git repository, and ${root} is none.`);
  const { ok, stdout } = await tryGit(root, ['merge-base', '--end-of-options', ref, 'HEAD']);
  if (ok) return stdout.toString().trim();

  // Before the first commit, all is new.
  if (ref === 'HEAD') return (await git(root, ['hash-object', '-t', 'tree', '--stdin'], { input: '' })).trim();

  const known = await tryGit(root, ['rev-parse', '--verify', '--quiet', '--end-of-options', `${ref}^{commit}`]);
  throw new NoVerdict(
    known.ok
      ? `The base ${ref} has no history in common with HEAD. If the clone is shallow, run "git fetch --unshallow".`
      : `The base ${ref} is not in this clone. Fetch it first, as with "git fetch origin main" for origin/main.`,
  );
}
