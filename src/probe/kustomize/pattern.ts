import { RE2JS, RE2JSException } from 're2js';
import { remember } from '../../system/collections.ts';

type Test = (text: string) => boolean;

const PLAIN = /^[\w./:@-]*$/;
const tests = new Map<string, Test>();

function compile(source: string): RE2JS | undefined {
  try {
    return RE2JS.compile(source);
  } catch (error) {
    if (error instanceof RE2JSException) return undefined;
    throw error;
  }
}

export const isPattern = (pattern: string): boolean => compile(pattern) !== undefined;

/** A user's regular expression, in Go's syntax, set between `before` and `after`. A broken one matches nothing. */
export function testOf(before: string, pattern: string, after: string): Test {
  const source = before + pattern + after;
  return remember(tests, source, (): Test => {
    // Nearly every pattern is a plain name, which the built-in engine matches in linear time, and far more quickly.
    const native = PLAIN.test(pattern) ? new RegExp(source) : undefined;
    const safe = native ? undefined : compile(source);
    return (text) => native?.test(text) ?? safe?.matcher(text).find() ?? false;
  });
}

export const matchesWhole = (pattern: string, text: string): boolean =>
  pattern === text || testOf('^(?:', pattern, ')$')(text);
