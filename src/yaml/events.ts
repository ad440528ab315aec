import { type Event, parseEvents, YAMLException } from 'js-yaml';
import { LIMITS } from '../system/limits.ts';
import { Fault } from './error.ts';
import { startOfLine } from './lines.ts';

export interface Events {
  events: Event[];
  /** The text that the events' offsets count in. */
  source: string;
  /** Turns an offset in `source` into one in the document as written. */
  written(offset: number): number;
}

interface Padding {
  at: number;
  length: number;
}

const INDENT = 128;
/** Each padding parses the document again, so their cost is bounded. */
const REPARSED_CHARACTERS = 32_000_000;

/** Spaces that make js-yaml accept what Kubernetes' parser does, and that change no value. */
function paddingFor(text: string, reason: string, position: number): Padding | undefined {
  if (reason === 'deficient indentation') return { at: startOfLine(text, position), length: INDENT };
  if (text[position] === '#' && /["',[\]{}]/.test(text[position - 1] ?? '')) return { at: position, length: 1 };
  return undefined;
}

const pad = (text: string, { at, length }: Padding) => text.slice(0, at) + ' '.repeat(length) + text.slice(at);

const unpad = (offset: number, { at, length }: Padding) => (offset > at ? Math.max(at, offset - length) : offset);

/** Parses `shape`, which is `document` or a stand-in of the same length; values are then read from `document`. */
export function readEvents(document: string, shape: string): Events {
  const paddings: Padding[] = [];
  const written = (offset: number) => paddings.reduceRight(unpad, offset);
  let source = document;
  let firstFault: Fault | undefined;
  for (;;) {
    try {
      return { events: parseEvents(shape, { maxDepth: LIMITS.nesting }), source, written };
    } catch (error) {
      if (!(error instanceof YAMLException)) throw error;
      const position = error.mark?.position ?? 0;
      const padding = paddingFor(shape, error.reason, position);
      const fault = new Fault(error.reason, written(position));
      if (padding?.length === INDENT) firstFault ??= new Fault('a quote or bracket is not closed', fault.offset);
      const tooCostly = paddings.length * shape.length > REPARSED_CHARACTERS;
      const stuck = tooCostly || position >= shape.length - 1 || padding?.at === (paddings.at(-1)?.at ?? -1);
      if (stuck || !padding) throw (stuck || /flow/.test(error.reason) ? firstFault : undefined) ?? fault;
      paddings.push(padding);
      [source, shape] = [pad(source, padding), pad(shape, padding)];
    }
  }
}
