import { unique } from '../../../system/collections.ts';

/** One of the things that an expression may be. */
export type Source =
  /** A node of the release's values. */
  | { path: string[] }
  /** A dictionary or list that a template built, or the context that it starts with. */
  | { fields: Map<string, Flow> }
  /** A string, with `UNKNOWN` for what cannot be told. */
  | { text: string };

/** All that an expression may be, whichever branches are taken. */
export type Flow = Source[];

/** Stands for any key in a path, and for any text in a string. */
export const UNKNOWN = '\0';

export const OPAQUE: Flow = [{ text: UNKNOWN }];

const MOST_SOURCES = 5000;

/** The templates cannot be followed in reasonable time, so nothing is known of what they read. */
export class TooComplex extends Error {}

export function bounded(flow: Flow): Flow {
  const distinct = unique(flow);
  if (distinct.length > MOST_SOURCES) throw new TooComplex();
  return distinct;
}

export const listOf = (items: Flow): Flow => [{ fields: new Map([[UNKNOWN, items]]) }];

export function field(flow: Flow, key: string): Flow {
  const found = flow.flatMap((source): Flow => {
    if ('path' in source) return [{ path: [...source.path, key] }];
    if ('text' in source) return OPAQUE;
    return [...source.fields].flatMap(([name, value]) => ([key, name].includes(UNKNOWN) || name === key ? value : []));
  });
  return bounded(found);
}

/** The texts that a flow may be. */
export const textsOf = (flow: Flow): string[] =>
  flow.length === 0 ? [UNKNOWN] : unique(flow.map((source) => ('text' in source ? source.text : UNKNOWN)));

export const keysOf = (flow: Flow): string[] => textsOf(flow).map((text) => (text.includes(UNKNOWN) ? UNKNOWN : text));

/** The nodes of the values that are anywhere in a flow. */
export function pathsIn(flow: Flow): string[][] {
  const sources = new Set(flow);
  for (const source of sources) {
    for (const inner of 'fields' in source ? [...source.fields.values()].flat() : []) sources.add(inner);
  }
  return [...sources].flatMap((source) => ('path' in source ? [source.path] : []));
}

/** Numbers sources by their content, so that a helper is followed once for each argument that differs. */
export class Numbering {
  readonly #byContent = new Map<string, number>();
  readonly #bySource = new WeakMap<Source, number>();

  of(source: Source): number {
    const known = this.#bySource.get(source);
    if (known !== undefined) return known;
    const content = JSON.stringify(
      'fields' in source ? [...source.fields].map(([key, flow]) => [key, flow.map((each) => this.of(each))]) : source,
    );
    const number = this.#byContent.get(content) ?? this.#byContent.size;
    this.#byContent.set(content, number);
    this.#bySource.set(source, number);
    return number;
  }
}
