import { type Build, cachedBuild } from '../../render/kustomize/build.ts';
import { RenderError } from '../../system/errors.ts';
import type { ImageEntry } from './entry.ts';

const sentinel = (index: number): string => `imagegate-sentinel-${index}-x`;

async function landed(build: Build, entries: ImageEntry[]): Promise<ImageEntry[]> {
  const swaps = new Map(entries.map(({ data }, index) => [data, { ...data, newName: sentinel(index) }]));
  const seen = await cachedBuild({ ...build, swaps }, 'sentinels', (output) =>
    entries.map((_, index) => output.includes(sentinel(index))),
  );
  return entries.filter((_, index) => seen[index]);
}

/**
 * The entries that Kustomize itself shows to change nothing: built with a `newName` that occurs nowhere else, that name
 * is not in the output. One that lands can hide another, so the rest are tried again without it.
 */
export async function provenIdle(build: Build, entries: ImageEntry[]): Promise<ImageEntry[]> {
  if (entries.length === 0) return [];
  try {
    const active = await landed(build, entries);
    return active.length === 0
      ? entries
      : provenIdle(
          build,
          entries.filter((entry) => !active.includes(entry)),
        );
  } catch (error) {
    if (!(error instanceof RenderError)) throw error;
    // A sentinel that breaks the build has reached something.
    if (entries.length === 1) return [];
    return (await Promise.all(entries.map((entry) => provenIdle(build, [entry])))).flat();
  }
}
