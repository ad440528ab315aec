import { setSecret } from '@actions/core';
import { git, settingsEnvironment, tryGit } from '../repo/git.ts';
import { rootOf } from '../repo/repository.ts';
import { once } from '../system/collections.ts';
import { NoVerdict } from '../system/errors.ts';
import type { Event } from './event.ts';
import type { Inputs } from './inputs.ts';

export type Clone = ReturnType<typeof openClone>;

/** The remote would not give a commit. */
export class FetchError extends NoVerdict {}

const DEEPENINGS = ['--deepen=50', '--deepen=1000', '--unshallow'];

/** The token goes through git's environment, so it is in no file and no command line. */
function credentials(token: string, server: string): NodeJS.ProcessEnv {
  const encoded = Buffer.from(`x-access-token:${token}`).toString('base64');
  setSecret(encoded);
  const key = `http.${server}/.extraheader`;
  // The empty value drops the header that actions/checkout may have left, which would be sent as well.
  return settingsEnvironment([
    [key, ''],
    [key, `Authorization: Basic ${encoded}`],
  ]);
}

/** The workflow's checkout, which is as shallow as one commit until more is needed. */
export function openClone({ token, check }: Inputs, { server }: Event) {
  const { offline } = check;
  // Below the root, git would take a folder that the change filled for a repository, and obey its configuration.
  const cwd = rootOf(check.cwd);
  // In a container job the checkout is another user's.
  Object.assign(process.env, settingsEnvironment([['safe.directory', cwd]]));
  const env = once(() => (offline ? { GIT_ALLOW_PROTOCOL: 'file' } : token ? credentials(token, server) : {}));

  async function answer(...args: string[]): Promise<string | undefined> {
    const { ok, stdout } = await tryGit(cwd, args);
    return ok ? stdout.toString().trim() : undefined;
  }

  const resolve = (ref: string) => answer('rev-parse', '--verify', '--quiet', '--end-of-options', `${ref}^{commit}`);
  const isShallow = async () => (await answer('rev-parse', '--is-shallow-repository')) === 'true';

  async function fetch(refs: string[], depth: string[]): Promise<void> {
    const args = ['fetch', '--quiet', '--no-tags', '--no-recurse-submodules', '--no-auto-gc', ...depth];
    const { ok, stderr } = await tryGit(cwd, [...args, '--', 'origin', ...refs], { env: env() });
    if (ok) return;
    const reason = offline ? 'the input offline forbids fetching it' : `fetching it failed: ${stderr}`;
    throw new FetchError(
      `The checkout lacks ${refs.join(' or the history of ')}, and ${reason}\n` +
        'Give the job `contents: read`, or set `fetch-depth: 0` on actions/checkout.',
    );
  }

  /** The commit that `ref` names, fetched if the clone lacks it. A full clone stays full. */
  async function obtain(ref: string): Promise<string> {
    const present = await resolve(ref);
    if (present) return present;
    await fetch([ref.replace(/^origin\//, '')], (await isShallow()) ? ['--depth=1'] : []);
    return (await git(cwd, ['rev-parse', 'FETCH_HEAD^{commit}'])).trim();
  }

  /** Undefined while the history is cut off above the common ancestor: a later one could be hidden there. */
  async function provenMergeBase(commits: string[]): Promise<string | undefined> {
    const found = await answer('merge-base', ...commits);
    if (!found || !(await isShallow())) return found;
    return (await answer('rev-list', '--max-parents=0', ...commits, `^${found}`)) === '' ? found : undefined;
  }

  async function mergeBase(head: string, ref: string): Promise<string> {
    const commits = [head, (await resolve(ref)) ?? (await resolve(`origin/${ref}`)) ?? (await obtain(ref))];
    let found = await provenMergeBase(commits);
    for (const depth of DEEPENINGS) {
      if (found || !(await isShallow())) break;
      await fetch(commits, [depth]);
      found = await provenMergeBase(commits);
    }
    if (found) return found;
    throw new NoVerdict(`${ref} and the checkout have no commit in common. Name another in the input base.`);
  }

  /** A shallow commit seems to have no parents to `git log`, but its object still names them. */
  const head = once(async () => {
    const { ok, stdout, stderr } = await tryGit(cwd, ['cat-file', '--batch'], { input: 'HEAD\n' });
    const [header = ''] = stdout.toString().split('\n\n', 1);
    const id = /^(\w+) commit /.exec(header)?.[1];
    if (!ok || !id) throw new NoVerdict(`No commit is checked out. Run actions/checkout before this step.\n${stderr}`);
    return { id, parents: header.match(/(?<=^parent )\w+$/gm) ?? [] };
  });

  /** The hunk headers are all that is read of it. `file` is named from the repository's root. */
  const diff = (from: string, to: string, file: string, context: number) =>
    git(cwd, ['diff-tree', '--patch', '--text', `--unified=${context}`, from, to, '--', `:(top,literal)${file}`]);

  return { head, obtain, mergeBase, diff };
}
