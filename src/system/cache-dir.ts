import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { once } from './collections.ts';
import { scratchDir } from './scratch.ts';

let trusted = true;

export const cacheHome = (): string =>
  path.resolve(process.env.XDG_CACHE_HOME || path.join(os.homedir(), '.cache'), 'imagegate');

/** From now on caches last for this run only. For a cache folder that the change under review could have written. */
export function distrustCache(): void {
  trusted = false;
}

const throwaway = once(scratchDir);

export function cacheDir(...parts: string[]): string {
  const dir = path.join(trusted ? cacheHome() : throwaway(), ...parts);
  fs.mkdirSync(dir, { recursive: true, mode: 0o700 });
  return dir;
}
