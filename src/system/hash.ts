import { createHash, hash } from 'node:crypto';

/** A digest of plain data. Functions, such as locators, do not count. */
export const hashOf = (data: unknown): string => hash('sha256', JSON.stringify(data));

export function hashOfFiles(files: Iterable<[string, string | Uint8Array]>): string {
  const digest = createHash('sha256');
  for (const [name, content] of files) digest.update(`${name}\0${Buffer.byteLength(content)}\0`).update(content);
  return digest.digest('hex');
}
