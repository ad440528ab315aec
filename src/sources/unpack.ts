import zlib from 'node:zlib';
import { Parser } from 'tar/parse';
import type { Tree } from '../model/tree.ts';
import { inside } from '../repo/paths.ts';
import { memoryTree } from '../repo/trees.ts';
import { LIMITS } from '../system/limits.ts';

/** The regular files of a gzipped tar archive. */
export function archiveTree(archive: Buffer): Promise<Tree> {
  return new Promise((resolve, reject) => {
    const files = new Map<string, Buffer>();
    const parser = new Parser({ strict: true });
    parser.on('entry', (entry) => {
      const name = inside('.', entry.path);
      if (entry.type === 'File' && name !== undefined)
        entry.concat().then((bytes: Buffer) => files.set(name, bytes), reject);
      else entry.resume();
    });
    parser.on('error', reject).on('end', () => setImmediate(() => resolve(memoryTree(files))));
    parser.end(zlib.gunzipSync(archive, { maxOutputLength: LIMITS.chartBytes }));
  });
}
