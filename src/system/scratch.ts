import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { onShutdown } from './shutdown.ts';

let root: string | undefined;
let count = 0;

/** A fresh path in a private temporary folder, which goes when the process ends. */
function scratchPath(): string {
  if (root === undefined) {
    const created = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), 'imagegate-')));
    onShutdown(() => fs.rmSync(created, { recursive: true, force: true, maxRetries: 3 }));
    root = created;
  }
  return path.join(root, String(count++));
}

export function scratchDir(): string {
  const dir = scratchPath();
  fs.mkdirSync(dir);
  return dir;
}

/** Named by relative paths. */
type Files = Iterable<[string, string | Uint8Array]>;

export function writeFiles(dir: string, files: Files): void {
  const made = new Set([dir]);
  for (const [name, content] of files) {
    const file = path.join(dir, name);
    if (!file.startsWith(dir + path.sep)) throw new Error(`${name} would be written outside its folder`);
    const parent = path.dirname(file);
    if (!made.has(parent)) fs.mkdirSync(parent, { recursive: true });
    made.add(parent);
    fs.writeFileSync(file, content);
  }
}

/** Writes files into a new scratch folder that lasts while `use` runs. */
export async function withFiles<T>(files: Files, use: (dir: string) => Promise<T>): Promise<T> {
  const dir = scratchDir();
  try {
    writeFiles(dir, files);
    return await use(dir);
  } finally {
    fs.rmSync(dir, { recursive: true, force: true });
  }
}
