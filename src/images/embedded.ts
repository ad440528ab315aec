import { EVENT_ID, type Event, getScalarValue, parseEvents } from 'js-yaml';
import type { Mapping } from '../model/resource.ts';
import { Excerpt, lineage, type Site, type Text } from './site.ts';

const MAX_EMBEDDING = 4;
const STRUCTURED = /^\s*[[{]|^[ \t]*(?:- +)*["']?[\w./-]+["']?:(?:\s|$)/;
const PREAMBLE = /^(?:[ \t]*(?:#.*|---.*)?\r?\n)+/;

/** Builds plain data in which each scalar keeps its text as written, and its offset. */
function build(text: string, events: Event[]): unknown[] {
  const anchors = new Map<string, Excerpt>();
  let index = 0;

  function items(): unknown[] {
    const list = [];
    while (events[index]?.type !== EVENT_ID.POP) list.push(node());
    index += 1;
    return list;
  }

  function mapping(flat: unknown[]): Mapping {
    const entries: Mapping = Object.create(null);
    for (let at = 0; at < flat.length; at += 2) {
      const key = flat[at];
      if (key instanceof Excerpt) entries[key.text] = flat[at + 1];
    }
    return entries;
  }

  function node(): unknown {
    const event = events[index++];
    switch (event?.type) {
      case EVENT_ID.DOCUMENT:
        return items()[0];
      case EVENT_ID.SEQUENCE:
        return items();
      case EVENT_ID.MAPPING:
        return mapping(items());
      case EVENT_ID.SCALAR: {
        const scalar = new Excerpt(getScalarValue(text, event), Math.max(event.valueStart, 0));
        if (event.anchorStart >= 0) anchors.set(text.slice(event.anchorStart, event.anchorEnd), scalar);
        return scalar;
      }
      // An aliased collection is searched where it is anchored, so aliases cannot multiply the work.
      case EVENT_ID.ALIAS:
        return anchors.get(text.slice(event.anchorStart, event.anchorEnd));
      default:
        return undefined;
    }
  }

  const documents = [];
  while (index < events.length) documents.push(node());
  return documents;
}

/** The YAML or JSON documents that a string holds; undefined if it is other text. */
export function embeddedIn(host: Text): Site[] | undefined {
  if (!STRUCTURED.test(host.value.replace(PREAMBLE, '').slice(0, 500))) return undefined;
  if (new Set(lineage(host).map((site) => site.host)).size > MAX_EMBEDDING) return undefined;
  let events;
  try {
    events = parseEvents(host.value, {});
  } catch {
    return undefined;
  }
  return build(host.value, events)
    .filter((value) => !(value instanceof Excerpt))
    .map((value) => ({ value, parent: host, host }));
}
