import { COLLECTION_STYLE, EVENT_ID, getScalarValue, SCALAR_STYLE } from 'js-yaml';
import type { MappingEvent, ScalarEvent, SequenceEvent } from 'js-yaml';
import { isMapping, type Mapping } from '../model/resource.ts';
import { LIMITS } from '../system/limits.ts';
import { Fault, UNKNOWN_ALIAS } from './error.ts';
import type { Events } from './events.ts';
import { resolvePlain, resolveTagged } from './scalars.ts';

/** Where a value is written, in offsets of its document. */
export interface Span {
  value: unknown;
  style: 'plain' | 'quoted' | 'literal' | 'folded' | 'empty' | 'flow' | 'block';
  /** Quotes and brackets included. Both are where the key ends if the value is empty. */
  start: number;
  end: number;
  /** Where its key starts, in a mapping. */
  key?: number;
  /** Reached through an alias or a merge key, so written elsewhere. */
  borrowed?: boolean;
  children?: Map<string | number, Span>;
}

const STYLES: Record<number, Span['style']> = {
  [SCALAR_STYLE.PLAIN]: 'plain',
  [SCALAR_STYLE.SINGLE_QUOTED]: 'quoted',
  [SCALAR_STYLE.DOUBLE_QUOTED]: 'quoted',
  [SCALAR_STYLE.LITERAL_BLOCK]: 'literal',
  [SCALAR_STYLE.FOLDED_BLOCK]: 'folded',
};

function put(mapping: Mapping, key: string, value: unknown): void {
  if (key === '__proto__') Object.defineProperty(mapping, key, { value, enumerable: true, configurable: true });
  else mapping[key] = value;
}

/** Turns events into values by Kubernetes' rules: the last duplicate wins, and so does a later merge key. */
export class Builder {
  /** The span of the value last read, when spans are asked for. */
  span: Span | undefined;
  #next = 1;
  #end = 0;
  #nodes = 0;
  #aliased = 0;
  readonly #anchors = new Map<string, { value: unknown; span: Span | undefined; nodes: number }>();

  constructor(
    private readonly input: Events,
    private readonly withSpans: boolean,
  ) {}

  read(): unknown {
    const event = this.input.events[this.#next++];
    if (!event || event.type === EVENT_ID.POP || event.type === EVENT_ID.DOCUMENT) return null;
    const anchor = event.anchorStart < 0 ? undefined : this.input.source.slice(event.anchorStart, event.anchorEnd);
    if (event.type === EVENT_ID.ALIAS) return this.#alias(anchor!, event.anchorEnd);
    const before = this.#nodes++;
    const value = event.type === EVENT_ID.SCALAR ? this.#scalar(event) : this.#collection(event);
    if (anchor !== undefined) this.#anchors.set(anchor, { value, span: this.span, nodes: this.#nodes - before });
    return value;
  }

  #fault(message: string, offset: number): Fault {
    return new Fault(message, this.input.written(offset));
  }

  #alias(name: string, end: number): unknown {
    const anchor = this.#anchors.get(name);
    if (!anchor) throw this.#fault(UNKNOWN_ALIAS, end);
    this.#nodes += anchor.nodes;
    this.#aliased += anchor.nodes;
    if (this.#aliased > LIMITS.aliasedNodes) {
      throw this.#fault(`aliases expand to more than ${LIMITS.aliasedNodes} values`, end);
    }
    this.#end = end;
    this.span = anchor.span && { ...anchor.span, borrowed: true };
    return anchor.value;
  }

  #scalar(event: ScalarEvent): unknown {
    const { source } = this.input;
    const text = getScalarValue(source, event);
    let value: unknown = text;
    if (event.tagStart >= 0) value = resolveTagged(text, source.slice(event.tagStart, event.tagEnd));
    else if (event.style === SCALAR_STYLE.PLAIN) value = resolvePlain(text);
    if (this.withSpans) {
      const style = event.valueStart < 0 ? 'empty' : STYLES[event.style]!;
      const quote = style === 'quoted' ? 1 : 0;
      if (style !== 'empty') this.#end = event.valueEnd + quote;
      this.#setSpan(value, style, style === 'empty' ? this.#end : event.valueStart - quote);
    }
    return value;
  }

  #setSpan(value: unknown, style: Span['style'], start: number, children?: Span['children']): void {
    this.span = { value, style, start: this.input.written(start), end: this.input.written(this.#end), children };
  }

  #collection(event: MappingEvent | SequenceEvent): unknown {
    const children = this.withSpans ? new Map<string | number, Span>() : undefined;
    const value: Mapping | unknown[] = event.type === EVENT_ID.MAPPING ? {} : [];
    this.#end = event.start;
    while (this.input.events[this.#next]!.type !== EVENT_ID.POP) {
      if (Array.isArray(value)) {
        value.push(this.read());
        children?.set(value.length - 1, this.span!);
      } else this.#entry(value, children, event.start);
    }
    this.#next++;
    if (children) {
      const flow = event.style === COLLECTION_STYLE.FLOW;
      const closing = Array.isArray(value) ? ']' : '}';
      if (flow) this.#end = this.input.source.indexOf(closing, this.#end) + 1 || this.#end;
      this.#setSpan(value, flow ? 'flow' : 'block', event.start, children);
    }
    return value;
  }

  #entry(mapping: Mapping, children: Span['children'], start: number): void {
    const keyEvent = this.input.events[this.#next]!;
    const key = this.read();
    if (typeof key === 'object' && key !== null) throw this.#fault('a mapping or list is used as a key', start);
    const keyStart = this.span?.start;
    const value = this.read();
    if (key === '<<' && keyEvent.type === EVENT_ID.SCALAR && keyEvent.style === SCALAR_STYLE.PLAIN) {
      return this.#merge(mapping, children, value, keyEvent.valueStart);
    }
    put(mapping, String(key), value);
    // An aliased scalar is edited where its text is, so it keeps the anchor's key.
    if (this.span) this.span.key = this.span.borrowed && !this.span.children ? this.span.key : keyStart;
    children?.set(String(key), this.span!);
  }

  #merge(mapping: Mapping, children: Span['children'], value: unknown, offset: number): void {
    const sources = Array.isArray(value)
      ? value.map((item, index) => [item, this.span?.children?.get(index)] as const)
      : [[value, this.span] as const];
    for (const [source, span] of sources.toReversed()) {
      if (!isMapping(source)) throw this.#fault('the merge key << needs a mapping or a list of mappings', offset);
      for (const [key, merged] of Object.entries(source)) put(mapping, key, merged);
      for (const [key, child] of span?.children ?? []) children?.set(key, { ...child, borrowed: true });
    }
  }
}
