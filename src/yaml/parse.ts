import { RenderError } from '../system/errors.ts';
import { LIMITS, showBytes } from '../system/limits.ts';
import { Builder, type Span } from './build.ts';
import { type Range, splitDocuments } from './documents.ts';
import { Fault, YamlError } from './error.ts';
import { readEvents } from './events.ts';

export { YamlError };

/** Kubernetes' parser ends a line, and so a comment, at these. */
const OTHER_LINE_BREAKS = /[\u0085\u2028\u2029]/g;
const TEMPLATE_EXPRESSION = /\{\{[^{}\n]*\}\}/g;

function build(document: string, shape: string, withSpans: boolean): { value: unknown; span?: Span } {
  const builder = new Builder(readEvents(document, shape), withSpans);
  return { value: builder.read(), span: builder.span };
}

/** An unquoted `{{ x }}` is no YAML, but a pipeline fills it in: it is read as text. */
function buildFillingIn(document: string, withSpans: boolean): ReturnType<typeof build> {
  try {
    return build(document, document, withSpans);
  } catch (error) {
    const shape = document.replace(TEMPLATE_EXPRESSION, (expression) => 'x'.repeat(expression.length));
    if (shape === document) throw error;
    return build(document, shape, withSpans);
  }
}

/** Parses one document of `text`. A span's offsets count from the document's start. */
export function parseRange(text: string, { start, end }: Range, withSpans = false): ReturnType<typeof build> {
  if (end - start > LIMITS.documentBytes) {
    throw new YamlError(`a document is larger than ${showBytes(LIMITS.documentBytes)}`, text, start);
  }
  try {
    return buildFillingIn(text.slice(start, end).replace(OTHER_LINE_BREAKS, '\n'), withSpans);
  } catch (error) {
    if (!(error instanceof Fault)) throw error;
    throw new YamlError(error.message, text, Math.min(start + error.offset, Math.max(start, end - 1)));
  }
}

export const parseDocuments = (text: string): unknown[] =>
  splitDocuments(text).map((range) => parseRange(text, range).value);

/** The first document, as kubectl and Helm read it. */
export const parseValue = (text: string): unknown => parseRange(text, splitDocuments(text)[0]!).value;

/** Runs `read` on a file's YAML, and turns a syntax error into one that is placed in the file. */
export function readingFile<T>(file: string, read: () => T): T {
  try {
    return read();
  } catch (error) {
    if (!(error instanceof YamlError)) throw error;
    const { line, column } = error;
    throw new RenderError(`${file}:${line} is not valid YAML: ${error.message}`, { file, line, column });
  }
}

export const parseIn = (file: string, text: string): unknown => readingFile(file, () => parseValue(text));
