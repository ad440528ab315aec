import { applySplices, type Splice } from './override.ts';

/** Flux knows `${NAME}` and the escape `$${NAME}`. A pipeline may also fill in `$NAME` and `$(NAME)`. */
export type Syntax = 'flux' | 'pipeline';
export type ValueOf = (name: string) => string | undefined;

/** Stands for an unescaped `${NAME}` that Flux met and has no value for. */
export const NAME_LEFT_TO_FLUX = '${NAME:?}';

export interface Reference {
  /** Empty for an escape. */
  name: string;
  /** What follows the name inside the braces, such as `:=1.0`; a `#` before the name is kept here as `length`. */
  operation: string;
  start: number;
  end: number;
}

// The name is matched by a lookahead, which never gives characters back. A default may hold one more `${…}`.
const BRACED = String.raw`\$\{(?<count>#?)(?=(?<braced>[A-Za-z_]\w*))\k<braced>(?<operation>(?:[^{}]|\{[^{}]*\})*)\}`;
const PATTERNS: Record<Syntax, RegExp> = {
  flux: new RegExp(String.raw`\$\$(?=\{)|${BRACED}`, 'g'),
  pipeline: new RegExp(String.raw`${BRACED}|\$\((?<enclosed>[A-Za-z_][\w.]*)\)|\$(?<bare>[A-Za-z_]\w*)`, 'g'),
};

export function references(text: string, syntax: Syntax): Reference[] {
  if (!text.includes('$')) return [];
  return [...text.matchAll(PATTERNS[syntax])].map(({ 0: whole, index, groups = {} }) => ({
    name: groups.braced ?? groups.enclosed ?? groups.bare ?? '',
    operation: groups.count ? 'length' : (groups.operation ?? ''),
    start: index,
    end: index + whole.length,
  }));
}

function substring(value: string, from: number, length: number): string {
  const start = from < 0 ? Math.max(value.length + from, 0) : from;
  return value.slice(start, length < 0 ? length : start + length);
}

function replace(value: string, mode: string, from: string, to: string): string {
  if (mode === '#') return value.startsWith(from) ? to + value.slice(from.length) : value;
  if (mode === '%') return value.endsWith(from) ? value.slice(0, value.length - from.length) + to : value;
  return mode === '/' ? value.replaceAll(from, () => to) : value.replace(from, () => to);
}

/** Knows literal patterns, `#*text` and `%text*`. */
function trim(value: string, mode: string, pattern: string): string | undefined {
  const front = mode.startsWith('#');
  const open = front ? pattern.startsWith('*') : pattern.endsWith('*');
  const text = open ? (front ? pattern.slice(1) : pattern.slice(0, -1)) : pattern;
  if (/[*?[]/.test(text)) return undefined;
  if (!open) return replace(value, front ? '#' : '%', text, '');
  const at = front === (mode.length === 1) ? value.indexOf(text) : value.lastIndexOf(text);
  if (at < 0) return value;
  return front ? value.slice(at + text.length) : value.slice(0, at);
}

const OPERATIONS: [RegExp, (value: string, ...parts: string[]) => string | undefined][] = [
  [/^$/, (value) => value],
  [/^length$/, (value) => String(value.length)],
  [/^\^\^$/, (value) => value.toUpperCase()],
  [/^\^$/, (value) => value.charAt(0).toUpperCase() + value.slice(1)],
  [/^,,$/, (value) => value.toLowerCase()],
  [/^,$/, (value) => value.charAt(0).toLowerCase() + value.slice(1)],
  [/^:( ?-?\d+)(?::(-?\d+))?$/, (value, from, length) => substring(value, Number(from), Number(length ?? Infinity))],
  [/^\/([/#%]?)([^/]+)\/?(.*)$/s, (value, mode = '', from = '', to = '') => replace(value, mode, from, to)],
  [/^(##?|%%?)(.*)$/s, (value, mode = '', pattern = '') => trim(value, mode, pattern)],
];

function evaluate({ name, operation }: Reference, valueOf: ValueOf): string | undefined {
  if (name === '') return '$';
  const value = valueOf(name);
  const fallback = /^(?::?[=-])(.*)$/s.exec(operation)?.[1];
  if (fallback !== undefined) return value || substitute(fallback, valueOf);
  if (value === undefined) return undefined;
  for (const [pattern, apply] of OPERATIONS) {
    const match = pattern.exec(operation);
    if (match) return apply(value, ...match.slice(1));
  }
  return undefined;
}

/** What to put in for each of `found`. One that has no value, or an unknown operation, is left out. */
export const expansions = (found: Reference[], valueOf: ValueOf): Splice[] =>
  found.flatMap((reference) => {
    const text = evaluate(reference, valueOf);
    return text === undefined ? [] : [{ start: reference.start, end: reference.end, text }];
  });

/** Whether a variable that follows this start of a name can no longer change the registry. */
export const followsRegistry = (start: string): boolean => /^[^$]*\/|^[^$.]*:/.test(start);

/** Substitutes as Flux does, except that an undefined variable with no default stays as written. */
export const substitute = (text: string, valueOf: ValueOf): string =>
  applySplices(text, expansions(references(text, 'flux'), valueOf));
