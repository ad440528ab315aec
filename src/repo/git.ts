import { NoVerdict } from '../system/errors.ts';
import { once } from '../system/collections.ts';
import { findProgram, run, type RunOptions, type RunResult, userEnvironment } from '../system/process.ts';

const MAX_OUTPUT = 1024 ** 3;
const program = once(() => findProgram('git'));

export type GitOptions = Partial<RunOptions>;

/** `options.env` adds to the user's environment. */
export function tryGit(cwd: string, args: string[], options: GitOptions = {}): Promise<RunResult> {
  const path = program();
  if (!path) throw new NoVerdict('git is not on PATH. Install it: imagegate lists files and reads the base through it.');
  const env = { ...userEnvironment(), GIT_TERMINAL_PROMPT: '0', GIT_OPTIONAL_LOCKS: '0', LC_ALL: 'C', ...options.env };
  return run(path, args, { seconds: 600, maxBytes: MAX_OUTPUT, ...options, cwd, env });
}

export async function git(cwd: string, args: string[], options?: GitOptions): Promise<string> {
  const result = await tryGit(cwd, args, options);
  if (!result.ok) throw new NoVerdict(`git ${args[0]} failed: ${result.stderr}`);
  return result.stdout.toString();
}
