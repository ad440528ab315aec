import { type ChildProcess, spawn } from 'node:child_process';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import pLimit from 'p-limit';
import { LIMITS, showBytes } from './limits.ts';
import { onShutdown } from './shutdown.ts';

export interface RunOptions {
  cwd?: string;
  /** The child's whole environment. */
  env: NodeJS.ProcessEnv;
  input?: string;
  seconds?: number;
  maxBytes?: number;
}

export interface RunResult {
  ok: boolean;
  stdout: Buffer;
  /** The tool's own message, or how it ended when it was stopped. */
  stderr: string;
}

const GROUPS = process.platform !== 'win32';
const MAX_STDERR = 64 * 1024;
const running = new Set<ChildProcess>();
let watching = false;

/** Bounds how many renders run at once. One more than the cores keeps them busy while output is parsed. */
export const inPool = pLimit(os.availableParallelism() + 1);

/** The user's environment without anything that can hold the workflow's token. For tools that need their logins. */
export function userEnvironment(): NodeJS.ProcessEnv {
  const withheld = /^(INPUT_|ACTIONS_|STATE_|GITHUB_|GH_(ENTERPRISE_)?TOKEN$)/i;
  return Object.fromEntries(Object.entries(process.env).filter(([name]) => !withheld.test(name)));
}

/** Only what a program, or a version manager's shim for it, needs to start. For tools that read untrusted input. */
export function bareEnvironment(): NodeJS.ProcessEnv {
  const kept = /^(PATH|PATHEXT|HOME|USERPROFILE|SYSTEMROOT|TMPDIR|TEMP|TMP|(ASDF|MISE|AQUA)_\w*(DIR|VERSION|CONFIG))$/i;
  return Object.fromEntries(Object.entries(process.env).filter(([name]) => kept.test(name)));
}

/** Relative PATH entries are passed over: they would run a pull request's own file. */
export function findProgram(name: string): string | undefined {
  const file = process.platform === 'win32' ? `${name}.exe` : name;
  return (process.env.PATH ?? '')
    .split(path.delimiter)
    .filter((dir) => path.isAbsolute(dir))
    .map((dir) => path.join(dir, file))
    .find((candidate) => fs.existsSync(candidate) && fs.statSync(candidate).isFile());
}

function kill(child: ChildProcess): void {
  try {
    if (GROUPS && child.pid !== undefined) process.kill(-child.pid, 'SIGKILL');
    else child.kill('SIGKILL');
  } catch {
    // It has ended already.
  }
}

export function run(program: string, args: string[], options: RunOptions): Promise<RunResult> {
  const { cwd, env, input, seconds = LIMITS.renderSeconds, maxBytes = LIMITS.outputBytes } = options;
  if (!watching) onShutdown(() => running.forEach(kill), 'early');
  watching = true;

  return new Promise((resolve, reject) => {
    const name = path.basename(program);
    const stdin = input === undefined ? 'ignore' : 'pipe';
    const child = spawn(program, args, { cwd, env, detached: GROUPS, stdio: [stdin, 'pipe', 'pipe'] });
    const chunks: Buffer[] = [];
    let bytes = 0;
    let stderr = '';
    let stopped: string | undefined;
    const stop = (reason: string) => {
      stopped ??= reason;
      kill(child);
    };
    const timer = setTimeout(stop, seconds * 1000, `${name} took more than ${seconds} s`);

    running.add(child);
    child.stdout?.on('data', (chunk: Buffer) => {
      bytes += chunk.length;
      if (bytes > maxBytes) stop(`${name} printed more than ${showBytes(maxBytes)}`);
      else chunks.push(chunk);
    });
    child.stderr?.setEncoding('utf8').on('data', (chunk: string) => {
      stderr = (stderr + chunk).slice(-MAX_STDERR);
    });
    // A tool that ends without reading its input is judged by its exit code.
    child.stdin?.on('error', () => {}).end(input);
    child.on('error', reject);
    child.on('close', (code, signal) => {
      clearTimeout(timer);
      running.delete(child);
      stopped ??= signal ? `${name} was killed by ${signal}` : undefined;
      const ok = code === 0 && !stopped;
      const silent = ok ? '' : `${name} ended with exit code ${code}`;
      resolve({ ok, stdout: Buffer.concat(stopped ? [] : chunks), stderr: stopped ?? (stderr.trim() || silent) });
    });
  });
}
