import { COLLECTION_STYLE, EVENT_ID, type MappingEvent, SCALAR_STYLE, type ScalarEvent } from 'js-yaml';
import { valueAt } from '../model/resource.ts';
import { type Entry, Layout } from './layout.ts';
import type { Parsed } from './parse.ts';

type Style = 'plain' | 'quoted' | 'literal' | 'folded' | 'empty' | 'flow' | 'block';

const STYLES: Record<number, Style> = {
  [SCALAR_STYLE.PLAIN]: 'plain',
  [SCALAR_STYLE.SINGLE_QUOTED]: 'quoted',
  [SCALAR_STYLE.DOUBLE_QUOTED]: 'quoted',
  [SCALAR_STYLE.LITERAL_BLOCK]: 'literal',
  [SCALAR_STYLE.FOLDED_BLOCK]: 'folded',
};

function styleOf(event: ScalarEvent | MappingEvent): Style {
  if (event.type === EVENT_ID.SCALAR) return event.valueStart < 0 ? 'empty' : STYLES[event.style]!;
  return event.style === COLLECTION_STYLE.FLOW ? 'flow' : 'block';
}

/** Where a value is written, in offsets of its document. */
export class Span {
  readonly style: Style;
  /** Quotes and brackets included. Both are where the key ends if the value is empty. */
  readonly start: number;
  readonly end: number;
  /** Where its key starts, in a mapping. */
  readonly key: number | undefined;
  /** Reached through an alias or a merge key, so written elsewhere. */
  readonly borrowed: boolean;
  readonly isCollection: boolean;
  /** Tells it from the others of its document. */
  readonly node: number;

  constructor(
    private readonly layout: Layout,
    { node, key, borrowed }: Entry,
    readonly value: unknown,
  ) {
    const { events, written } = layout.input;
    this.style = styleOf(events[node] as ScalarEvent | MappingEvent);
    this.start = written(layout.starts[node]!);
    this.end = written(layout.ends[node]!);
    this.key = key === undefined ? undefined : written(layout.starts[key]!);
    this.borrowed = borrowed;
    this.isCollection = this.style === 'flow' || this.style === 'block';
    this.node = node;
  }

  child(step: string | number): Span | undefined {
    const name = Array.isArray(this.value) ? Number(step) : String(step);
    const entry = this.isCollection ? this.layout.entriesOf(this.node).get(name) : undefined;
    return entry && new Span(this.layout, entry, valueAt(this.value, [name]));
  }

  /** In the order in which they are written. */
  children(): Span[] {
    return this.isCollection ? [...this.layout.entriesOf(this.node).keys()].map((name) => this.child(name)!) : [];
  }
}

/** Undefined for a document that holds nothing. */
export function spanOf({ input, value }: Parsed): Span | undefined {
  const root = input.events[1];
  return root && root.type !== EVENT_ID.POP
    ? new Span(new Layout(input), { node: 1, borrowed: false }, value)
    : undefined;
}
