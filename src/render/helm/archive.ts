import path from 'node:path';
import { gunzipSync } from 'node:zlib';
import { Parser } from 'tar/parse';
import type { Tree } from '../../model/tree.ts';
import { memoryTree } from '../../repo/trees.ts';
import { messageOf, RenderError } from '../../system/errors.ts';
import { LIMITS, showBytes } from '../../system/limits.ts';

function readEntries(tar: Buffer, leadingFolders: number): Promise<Map<string, Buffer>> {
  return new Promise((resolve, reject) => {
    const files = new Map<string, Buffer>();
    const parser = new Parser({ strict: true });
    parser.on('error', reject).on('end', () => resolve(files));
    parser.on('entry', (entry) => {
      const chunks: Buffer[] = [];
      const name = path.posix.normalize(entry.path.split(/[/\\]/).slice(leadingFolders).join('/'));
      if (name.startsWith('..') || name.startsWith('/')) reject(new Error(`${entry.path} lies outside it`));
      entry.on('data', (chunk: Buffer) => chunks.push(chunk));
      entry.on('end', () => entry.type === 'Directory' || files.set(name, Buffer.concat(chunks)));
    });
    parser.end(tar);
  });
}

/** The files of a gzipped archive. Helm drops a chart's first folder, whatever its name. */
export async function unpack(name: string, archive: Buffer, leadingFolders = 1): Promise<Tree> {
  try {
    return memoryTree(await readEntries(gunzipSync(archive, { maxOutputLength: LIMITS.chartBytes }), leadingFolders));
  } catch (error) {
    const cause = error instanceof RangeError ? `it holds more than ${showBytes(LIMITS.chartBytes)}` : messageOf(error);
    throw new RenderError(`${name} cannot be read as an archive: ${cause}`);
  }
}
