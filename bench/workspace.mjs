import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';

/** A git repository in a temporary folder, with its own home folder and cache. It goes when `signal` aborts. */
export function makeWorkspace(signal) {
  const home = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), 'imagegate-bench-')));
  signal.addEventListener('abort', () => fs.rmSync(home, { recursive: true, force: true }));
  const dir = path.join(home, 'repo');
  const env = { PATH: process.env.PATH, HOME: home, XDG_CACHE_HOME: path.join(home, 'cache') };
  const settings = ['user.name=bench', 'user.email=bench@example.com', 'gc.auto=0'].flatMap((setting) => [
    '-c',
    setting,
  ]);
  const git = (...args) => execFileSync('git', [...settings, ...args], { cwd: dir, env, encoding: 'utf8' }).trim();
  fs.mkdirSync(dir);
  git('init', '--quiet', '--initial-branch=main');

  return {
    dir,
    home,
    env,
    signal,
    git,
    /** Takes `[name, content]` pairs. */
    write(files) {
      for (const [name, content] of files) {
        fs.mkdirSync(path.dirname(path.join(dir, name)), { recursive: true });
        fs.writeFileSync(path.join(dir, name), content);
      }
    },
    commit() {
      git('add', '--all');
      git('commit', '--quiet', '--message=change');
      return git('rev-parse', 'HEAD');
    },
    clearCache: () => fs.rmSync(env.XDG_CACHE_HOME, { recursive: true, force: true }),
  };
}
