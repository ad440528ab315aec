import { setFlagsFromString } from 'node:v8';

/** On a large machine V8 lets the heap grow to four times what is in use. This nearly halves the peak. */
export const keepHeapSmall = (): void => setFlagsFromString('--heap-growing-percent=50 --semi-space-growth-factor=1');
