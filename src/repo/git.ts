import { spawnSync } from 'node:child_process';
import { NoVerdict } from '../system/errors.ts';
import { once } from '../system/collections.ts';
import { findProgram, run, type RunOptions, type RunResult, userEnvironment } from '../system/process.ts';

const MAX_OUTPUT = 1024 ** 3;

const program = once(() => {
  const path = findProgram('git');
  if (!path)
    throw new NoVerdict('git is not on PATH. Install it: imagegate lists files and reads the base through it.');
  return path;
});

const environment = () => ({ ...userEnvironment(), GIT_TERMINAL_PROMPT: '0', GIT_OPTIONAL_LOCKS: '0', LC_ALL: 'C' });

export type GitOptions = Partial<RunOptions>;

/** `options.env` adds to the user's environment. */
export function tryGit(cwd: string, args: string[], options: GitOptions = {}): Promise<RunResult> {
  const env = { ...environment(), ...options.env };
  return run(program(), args, { seconds: 600, maxBytes: MAX_OUTPUT, ...options, cwd, env });
}

export async function git(cwd: string, args: string[], options?: GitOptions): Promise<string> {
  const result = await tryGit(cwd, args, options);
  if (!result.ok) throw new NoVerdict(`git failed: ${result.stderr}`);
  return result.stdout.toString();
}

/** For reads behind a tree, whose callers do not wait. */
export function gitSync(cwd: string, args: string[], input: string): Buffer {
  const result = spawnSync(program(), args, { cwd, input, env: environment(), maxBuffer: MAX_OUTPUT });
  if (result.status !== 0) throw new NoVerdict(`git failed: ${result.error?.message ?? result.stderr}`);
  return result.stdout;
}
