import type { Edit } from '../model/place.ts';
import type { LineChange } from '../model/report.ts';
import type { Tree } from '../model/tree.ts';
import { isInSecret } from '../repo/source-lines.ts';
import { groupBy, uniqueBy } from '../system/collections.ts';
import { RenderError } from '../system/errors.ts';
import { spliceFor } from '../yaml/edit.ts';
import { endOfLine, positionAt, startOfLine } from '../yaml/lines.ts';
import { YamlError } from '../yaml/parse.ts';

/** A file's text after edits, and how much at each end they left alone. */
export interface Rewritten {
  file: string;
  before: string;
  after: string;
  keptStart: number;
  keptEnd: number;
}

function rewriteFile(file: string, before: string, edits: Edit[]): Rewritten | undefined {
  const result = { file, before, after: before, keptStart: before.length, keptEnd: before.length };
  for (const edit of uniqueBy(edits, (each) => JSON.stringify(each))) {
    const splice = spliceFor(result.after, edit);
    if (!splice) return undefined;
    result.keptStart = Math.min(result.keptStart, splice.start);
    result.keptEnd = Math.min(result.keptEnd, result.after.length - splice.end);
    result.after = result.after.slice(0, splice.start) + splice.text + result.after.slice(splice.end);
  }
  return result;
}

/** Undefined unless every edit can be made. */
export function rewrite(edits: Edit[], textOf: (file: string) => string): Rewritten[] | undefined {
  try {
    const files = [...groupBy(edits, ({ file }) => file)].map(([file, own]) => rewriteFile(file, textOf(file), own));
    return files.every((file) => file !== undefined) ? files : undefined;
  } catch (error) {
    if (error instanceof RenderError || error instanceof YamlError) return undefined;
    throw error;
  }
}

function lineChangeOf({ file, before, after, keptStart, keptEnd }: Rewritten): LineChange {
  const start = startOfLine(before, keptStart);
  const changedEnd = before.length - keptEnd;
  const endsWithLine = changedEnd > keptStart && before[changedEnd - 1] === '\n';
  const end = endsWithLine ? changedEnd : endOfLine(before, changedEnd);
  return {
    file,
    startLine: positionAt(before, start).line,
    endLine: positionAt(before, Math.max(start, end - 1)).line,
    text: after.slice(start, after.length - (before.length - end)).replaceAll('\r\n', '\n'),
  };
}

/** The edits as whole lines, for people to read. None where those could show a Secret. */
export function lineChanges(edits: Edit[], tree: Tree): LineChange[] | undefined {
  const files = rewrite(edits, (file) => tree.text(file));
  return files?.some(({ before, keptStart }) => isInSecret(before, keptStart)) ? [] : files?.map(lineChangeOf);
}
