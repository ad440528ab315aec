import { openRepository } from '../repo/repository.ts';
import { MARKERS } from './markers.ts';

/** Sets git to list and search the files while the rest of the program loads. The check meets any failure again. */
export async function lookAhead(cwd: string): Promise<void> {
  openRepository(cwd)
    .then((repository) => repository.mentioning(MARKERS))
    .catch(() => {});
  // Git starts once its input is closed, which takes a turn of the event loop.
  await new Promise((resolve) => setImmediate(resolve));
}
