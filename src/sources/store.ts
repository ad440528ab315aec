import fs from 'node:fs';
import path from 'node:path';
import { writeAtomically } from '../system/atomic.ts';
import { cacheDir } from '../system/cache-dir.ts';
import { remember } from '../system/collections.ts';
import { hashOf } from '../system/hash.ts';
import { showUrl } from './redirect.ts';

export const NOT_CACHED = 'it is not in the cache, and --offline forbids fetching it';

/**
 * The cache folder for what comes from one URL. That is the URL after redirection, so that a change to `sources`
 * cannot plant content under another source's name.
 */
export const shelfFor = (kind: 'charts' | 'git' | 'files', url: string): string =>
  cacheDir('sources', kind, hashOf(showUrl(url)).slice(0, 32));

const fetches = new Map<string, Promise<void>>();

/** Fetches into `file` once in a run, for the head and the base alike. Another run sees all of it or nothing. */
export const store = (file: string, fetch: () => Promise<Buffer | string>): Promise<void> =>
  remember(fetches, file, async () => writeAtomically(file, await fetch()));

/** For what can change at its source: fetched anew when online, and as last seen when offline. */
export async function latest(
  shelf: string,
  name: string,
  offline: boolean,
  fetch: () => Promise<Buffer | string>,
): Promise<Buffer> {
  const file = path.join(shelf, `latest-${hashOf(name).slice(0, 32)}`);
  if (!offline) await store(file, fetch);
  else if (!fs.existsSync(file)) throw new Error(NOT_CACHED);
  return fs.readFileSync(file);
}
