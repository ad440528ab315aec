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

/** Gives git settings, after those that are there already, by the environment, where other processes cannot list them. */
export function settingsEnvironment(settings: [key: string, value: string][]): NodeJS.ProcessEnv {
  const start = Number(process.env.GIT_CONFIG_COUNT) || 0;
  const entries = settings.flatMap(([key, value], index) => [
    [`GIT_CONFIG_KEY_${start + index}`, key],
    [`GIT_CONFIG_VALUE_${start + index}`, value],
  ]);
  return { ...Object.fromEntries(entries), GIT_CONFIG_COUNT: String(start + settings.length) };
}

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
