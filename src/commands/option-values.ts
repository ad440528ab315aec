import type { FailOn } from '../model/report.ts';
import { NoVerdict } from '../system/errors.ts';

const MAX_SHARDS = 1024;

export function oneOf<T extends string>(option: string, text: string, choices: readonly T[]): T {
  if (choices.includes(text as T)) return text as T;
  throw new NoVerdict(`${option} must be one of ${choices.join(', ')}, not "${text}".`);
}

export const parseFailOn = (text: string): FailOn => oneOf('fail-on', text, ['error', 'warning', 'never']);

export function parseShard(text: string): { index: number; count: number } {
  const [index = 0, count = 0] = /^\d+\/\d+$/.test(text) ? text.split('/').map(Number) : [];
  if (index >= 1 && index <= count && count <= MAX_SHARDS) return { index, count };
  throw new NoVerdict(`shard must be I/N with I from 1 to N, such as 2/4, and N at most ${MAX_SHARDS}; not "${text}".`);
}
