import { RE2JS, RE2JSException } from 're2js';
import { remember } from '../../system/collections.ts';

const compiled = new Map<string, RE2JS | undefined>();

function compile(pattern: string): RE2JS | undefined {
  try {
    return RE2JS.compile(pattern);
  } catch (error) {
    if (error instanceof RE2JSException) return undefined;
    throw error;
  }
}

export const isPattern = (pattern: string): boolean => compile(pattern) !== undefined;

/** Whether one of Go's regular expressions matches all of `text`. A broken one matches nothing. */
export function matchesWhole(pattern: string, text: string): boolean {
  if (pattern === text) return true;
  // Nearly every name is plain text, and compiling would take longer than all other tracing.
  if (/^[\w/:@-]*$/.test(pattern)) return false;
  return remember(compiled, pattern, () => compile(pattern))?.matches(text) ?? false;
}
