import type { Path } from '../../model/place.ts';

/** The path of a `--set` key: `a.b[0].c\.d` is `a`, `b`, 0, `c.d`. */
export function parseKey(key: string): Path {
  return [...key.matchAll(/\[(\d+)\]|((?:\\.|[^.[\\])+)/gs)].map(([, index, name = '']) =>
    index === undefined ? unescaped(name) : Number(index),
  );
}

const unescaped = (text: string): string => text.replace(/\\(.)/gs, '$1');

/** `--set` keeps as text every number but a plain integer. */
function typed(text: string): unknown {
  if (/^(?:true|false|null)$/i.test(text)) return JSON.parse(text.toLowerCase());
  return /^(?:0|-?[1-9]\d{0,14})$/.test(text) ? Number(text) : text;
}

/** The value that Helm makes of the text after `=`. */
export function parseAssigned(text: string, as: 'typed' | 'string' | 'literal'): unknown {
  if (as === 'literal') return text;
  const scalar = (item: string) => (as === 'typed' ? typed(unescaped(item)) : unescaped(item));
  return /^\{.*\}$/s.test(text)
    ? text
        .slice(1, -1)
        .split(/(?<!\\),/)
        .map(scalar)
    : scalar(text);
}
