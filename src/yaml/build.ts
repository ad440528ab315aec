import { type Event, EVENT_ID, getScalarValue, type MappingEvent, SCALAR_STYLE, type ScalarEvent } from 'js-yaml';
import { isMapping, type Mapping } from '../model/resource.ts';
import { LIMITS } from '../system/limits.ts';
import { Fault, UNKNOWN_ALIAS } from './error.ts';
import type { Events } from './events.ts';
import { resolvePlain, resolveTagged } from './scalars.ts';

function put(mapping: Mapping, key: string, value: unknown): void {
  if (key === '__proto__') Object.defineProperty(mapping, key, { value, enumerable: true, configurable: true });
  else mapping[key] = value;
}

export function scalarOf(source: string, event: ScalarEvent): unknown {
  const text = getScalarValue(source, event);
  if (event.tagStart >= 0) return resolveTagged(text, source.slice(event.tagStart, event.tagEnd));
  return event.style === SCALAR_STYLE.PLAIN ? resolvePlain(text) : text;
}

export const isMergeKey = (key: unknown, event: Event): event is ScalarEvent =>
  key === '<<' && event.type === EVENT_ID.SCALAR && event.style === SCALAR_STYLE.PLAIN;

/** Turns events into values by Kubernetes' rules: the last duplicate wins, and so does a later merge key. */
export class Builder {
  #next = 1;
  #nodes = 0;
  #aliased = 0;
  readonly #anchors = new Map<string, { value: unknown; nodes: number }>();

  constructor(private readonly input: Events) {}

  read(): unknown {
    const { events, source } = this.input;
    const event = events[this.#next++];
    if (!event || event.type === EVENT_ID.POP || event.type === EVENT_ID.DOCUMENT) return null;
    const anchor = event.anchorStart < 0 ? undefined : source.slice(event.anchorStart, event.anchorEnd);
    if (event.type === EVENT_ID.ALIAS) return this.#alias(anchor!, event.anchorEnd);
    const before = this.#nodes++;
    let value;
    if (event.type === EVENT_ID.SCALAR) value = scalarOf(source, event);
    else value = event.type === EVENT_ID.MAPPING ? this.#mapping(event) : this.#list();
    if (anchor !== undefined) this.#anchors.set(anchor, { value, nodes: this.#nodes - before });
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
    return anchor.value;
  }

  #list(): unknown[] {
    const list = [];
    while (this.input.events[this.#next]!.type !== EVENT_ID.POP) list.push(this.read());
    this.#next++;
    return list;
  }

  #mapping({ start }: MappingEvent): Mapping {
    const { events } = this.input;
    const mapping: Mapping = {};
    for (let event = events[this.#next]!; event.type !== EVENT_ID.POP; event = events[this.#next]!) {
      const key = this.read();
      if (typeof key === 'object' && key !== null) throw this.#fault('a mapping or list is used as a key', start);
      if (isMergeKey(key, event)) this.#merge(mapping, this.read(), event.valueStart);
      else put(mapping, String(key), this.read());
    }
    this.#next++;
    return mapping;
  }

  #merge(mapping: Mapping, value: unknown, offset: number): void {
    for (const source of Array.isArray(value) ? value.toReversed() : [value]) {
      if (!isMapping(source)) throw this.#fault('the merge key << needs a mapping or a list of mappings', offset);
      for (const [key, merged] of Object.entries(source)) put(mapping, key, merged);
    }
  }
}
