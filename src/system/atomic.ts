import { randomUUID } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';

/**
 * Leaves the old content or the new, never a part, and keeps the file's mode. The usual libraries write once without
 * checking the count, which on a full disk puts a cut-off file in place.
 */
export function writeAtomically(file: string, content: string | Uint8Array): void {
  const temporary = path.join(path.dirname(file), `.imagegate-${randomUUID()}`);
  const mode = fs.statSync(file, { throwIfNoEntry: false })?.mode;
  try {
    fs.writeFileSync(temporary, content, { flag: 'wx', flush: true });
    if (mode !== undefined) fs.chmodSync(temporary, mode);
    fs.renameSync(temporary, file);
  } finally {
    fs.rmSync(temporary, { force: true });
  }
}
