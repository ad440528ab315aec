import { LRUCache } from 'lru-cache';

export const KEPT_CHARACTERS = 32 * 1024 * 1024;

/** Remembers results for the most recent texts: findings come file by file, and memory must not grow with them. */
export function perText<V extends object>(compute: (text: string) => V): (text: string) => V {
  const recent = new LRUCache<string, V>({
    maxSize: KEPT_CHARACTERS,
    sizeCalculation: (_, text) => Math.min(KEPT_CHARACTERS / 2, text.length + 1),
    memoMethod: compute,
  });
  return (text) => recent.memo(text);
}
