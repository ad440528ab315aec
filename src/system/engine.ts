import { setFlagsFromString } from 'node:v8';
import { once } from './collections.ts';

/**
 * A run ends before V8's best compiler has earned its time back, and has to wait for it. From Node 24 on there is a quick
 * one that does as well here. Fresh memory costs more than collecting the young objects often.
 */
export const tuneEngine = once(() => {
  const compiler = parseInt(process.versions.node, 10) >= 24 ? '--no-turbofan' : '--no-turbo-inlining';
  setFlagsFromString(`${compiler} --semi-space-growth-factor=1`);
});

/** On a large machine V8 lets the heap grow to four times what is in use. This nearly halves a large run's peak. */
export const keepHeapSmall = once(() => setFlagsFromString('--heap-growing-percent=50'));
