import { EVENT_ID } from 'js-yaml';
import { uneditable } from '../gitops/data.ts';
import type { Locator } from '../model/place.ts';
import { valueAt } from '../model/resource.ts';
import { unlessBroken } from '../system/broken.ts';
import { groupBy } from '../system/collections.ts';
import { perText } from '../system/per-text.ts';
import { scalarOf } from '../yaml/build.ts';
import { splitDocuments } from '../yaml/documents.ts';
import { positionAt } from '../yaml/lines.ts';
import { spotIn } from '../yaml/locate.ts';
import { parseRange, parseValue } from '../yaml/parse.ts';

/** What a key held before the same mapping gave the key again. Helm and Kustomize drop it in silence. */
export interface Dropped {
  path: string[];
  value: unknown;
  /** Takes a path from the file's root, and leads into the dropped value. */
  locate: Locator;
  /** Starts a sentence. */
  why: string;
}

/** Each costs a parse of the file. */
const MOST = 20;

/** Where each key of the first document starts, by its path. Lists are not entered. */
const keysIn = perText((text) => {
  const range = splitDocuments(text)[0]!;
  const input = unlessBroken(() => parseRange(text, range))?.input;
  const keys: { mapping: number; path: string[]; offset: number }[] = [];
  const open: { mapping: number; path?: string[]; key?: string; children: number }[] = [];
  for (const [index, event] of input?.events.entries() ?? []) {
    if (event.type === EVENT_ID.POP) open.pop();
    if (event.type === EVENT_ID.POP || event.type === EVENT_ID.DOCUMENT) continue;
    const parent = open.at(-1);
    if (parent?.path && parent.children++ % 2 === 0 && event.type === EVENT_ID.SCALAR) {
      parent.key = String(scalarOf(input!.source, event));
      const offset = range.start + input!.written(event.valueStart);
      if (/^\w/.test(parent.key)) keys.push({ mapping: parent.mapping, path: [...parent.path, parent.key], offset });
    }
    const path = parent ? parent.path && [...parent.path, parent.key ?? ''] : [];
    if (event.type === EVENT_ID.MAPPING) open.push({ mapping: index, path, children: 0 });
    if (event.type === EVENT_ID.SEQUENCE) open.push({ mapping: index, children: 0 });
  }
  return [...groupBy(keys, ({ mapping, path }) => `${mapping} ${path.at(-1)}`).values()].filter(
    ({ length }) => length > 1,
  );
});

/** With its repeats misspelt, a key reads as it was first written, and every offset stays. */
export function droppedIn(text: string, file: () => Promise<string>): Dropped[] {
  const repeats = keysIn(text).flatMap((same) =>
    same.slice(0, -1).map((key, index) => ({ ...key, later: same.slice(index + 1) })),
  );
  return repeats.slice(0, MOST).map(({ path, later }) => {
    const earlier = later.reduce((sofar, { offset }) => `${sofar.slice(0, offset)}~${sofar.slice(offset + 1)}`, text);
    const { line } = positionAt(text, later.at(-1)!.offset);
    return {
      path,
      value: valueAt(
        unlessBroken(() => parseValue(earlier)),
        path,
      ),
      locate: async (inner, within) => uneditable(spotIn(await file(), earlier, 0, inner, within)),
      why: `Line ${line} gives the key ${path.join('.')} again, which drops all that it held before`,
    };
  });
}
