import type { Path } from '../model/place.ts';
import { remember } from '../system/collections.ts';
import { perText } from '../system/per-text.ts';
import { type Range, splitDocuments } from './documents.ts';
import { type Parsed, parseRange, YamlError } from './parse.ts';
import { type Span, spanOf } from './span.ts';

/** As far as a path leads in a text. */
export interface Reached {
  span: Span;
  /** Add it to the offsets of `span` and `parent` for offsets in the whole text. */
  shift: number;
  parent?: Span;
  /** The steps that are not written. */
  rest: Path;
  /** Whether the way led through an alias or a merge key. */
  borrowed: boolean;
}

const outline = perText((text) => ({ ranges: splitDocuments(text), spans: new Map<number, Span | undefined>() }));

export const documentRanges = (text: string): Range[] => outline(text).ranges;

/** Past this, keeping documents costs more than parsing a few of them again. */
const KEPT_EVENTS = 60_000;
const kept = new WeakMap<Range, Parsed>();
let keptEvents = 0;

/** Parses one of `documentRanges`, in which a finding may have to be placed later. */
export function parseAndKeep(text: string, range: Range): Parsed {
  const parsed = parseRange(text, range);
  keptEvents += parsed.input.events.length;
  if (keptEvents <= KEPT_EVENTS) kept.set(range, parsed);
  return parsed;
}

function documentSpan(text: string, range: Range): Span | undefined {
  return remember(outline(text).spans, range.start, () => {
    try {
      return spanOf(kept.get(range) ?? parseRange(text, range));
    } catch (error) {
      if (error instanceof YamlError) return undefined;
      throw error;
    }
  });
}

function follow(text: string, range: Range, path: Path, borrowed: boolean): Reached | undefined {
  let span = documentSpan(text, range);
  if (!span) return undefined;
  let parent: Span | undefined;
  let depth = 0;
  for (const step of path) {
    const child: Span | undefined = span.child(step);
    if (!child) break;
    parent = span;
    span = child;
    borrowed ||= child.borrowed;
    depth++;
  }
  const reached = { span, shift: range.start, parent, rest: path.slice(depth), borrowed };
  if (reached.rest.length === 0 || span.style !== 'literal') return reached;
  // The lines of a literal block are YAML as they stand, only indented.
  const inner = follow(text, { start: range.start + span.start, end: range.start + span.end }, reached.rest, borrowed);
  return inner?.span.isCollection || inner?.parent ? inner : reached;
}

/** Undefined when the document is missing, empty or not YAML. */
export function reach(text: string, document: number, path: Path): Reached | undefined {
  const range = documentRanges(text)[document];
  return range && follow(text, range, path, false);
}
