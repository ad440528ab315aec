import { createHash } from 'node:crypto';

/** A digest of plain data. Functions, such as locators, do not count. */
export const hashOf = (data: unknown): string => createHash('sha256').update(JSON.stringify(data)).digest('hex');

export function hashOfFiles(files: Iterable<[string, string | Uint8Array]>): string {
  const hash = createHash('sha256');
  for (const [name, content] of files) hash.update(`${name}\0${Buffer.byteLength(content)}\0`).update(content);
  return hash.digest('hex');
}
