import fs from 'node:fs';
import path from 'node:path';
import type { RenderContext } from '../model/render.ts';
import { cacheDir } from '../system/cache-dir.ts';
import { once } from '../system/collections.ts';
import { hashOf } from '../system/hash.ts';

/** Set by the build: what one version of the code stored means nothing to another. */
declare const SOURCE_HASH: string;

const DAY = 24 * 60 * 60 * 1000;
const KEPT_DAYS = 30;

const folder = once(() => cacheDir('renders'));
const running = new Map<string, Promise<unknown>>();
let hasGrown = false;

/** An entry starts with the digest of its content, so one that was cut off or is still being written is a miss. */
function load(name: string): { value: unknown } | undefined {
  try {
    const entry = fs.readFileSync(path.join(folder(), name), 'utf8');
    const json = entry.slice(entry.indexOf('\n') + 1);
    return entry.startsWith(hashOf(json)) ? JSON.parse(json) : undefined;
  } catch {
    return undefined;
  }
}

function store(name: string, value: unknown): void {
  let holdsSecret = false;
  const json = JSON.stringify({ value }, (_, node) => {
    holdsSecret ||= node?.kind === 'Secret' && node.body !== undefined;
    return node;
  });
  try {
    if (!holdsSecret) fs.writeFileSync(path.join(folder(), name), `${hashOf(json)}\n${json}`, { mode: 0o600 });
    hasGrown = true;
  } catch {
    // A cache that cannot be written only costs time.
  }
}

/** For after a full check. Removes the old entries that it did not use, if it added any. */
export function pruneRenders(): void {
  if (!hasGrown) return;
  try {
    const unused = fs.readdirSync(folder()).filter((name) => !running.has(name));
    for (const file of unused.map((name) => path.join(folder(), name))) {
      if (Date.now() - fs.statSync(file).mtimeMs > KEPT_DAYS * DAY) fs.rmSync(file);
    }
  } catch {
    // Another run is pruning.
  }
}

export function renderCache(settings: unknown): RenderContext['cached'] {
  async function fill<T>(name: string, compute: () => Promise<T>, secret: boolean): Promise<T> {
    const stored = secret ? undefined : load(name);
    if (stored) return stored.value as T;
    const value = await compute();
    if (!secret) store(name, value);
    return value;
  }

  return <T>(key: unknown, compute: () => Promise<T>, { secret = false } = {}) => {
    const name = hashOf([SOURCE_HASH, settings, key]);
    if (!running.has(name)) {
      const result = fill(name, compute, secret);
      running.set(name, result);
      // An error names its target's files, so another target with the same key must meet its own.
      result.catch(() => running.delete(name));
      return result;
    }
    return (running.get(name) as Promise<T>).catch(compute);
  };
}
