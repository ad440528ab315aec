import { Field } from '../../gitops/field.ts';
import type { Path } from '../../model/place.ts';
import { isMapping } from '../../model/resource.ts';
import type { Tree } from '../../model/tree.ts';
import { fileLocator, spotIn } from '../../yaml/locate.ts';
import { parseDocuments, readingFile } from '../../yaml/parse.ts';
import { templateLocator } from './locate.ts';

/** Helmfile fills in and merges a state part by part. A `---` that a template prints does not start a part. */
export const PART_BREAK = '\n---\n';

const TEXT_KEYS = new Set<unknown>(['version', 'value', 'kubeVersion']);

export interface StateFile {
  tree: Tree;
  file: string;
  /** The file's text, if it has to be filled in before it is YAML. */
  template?: string;
}

/** Helmfile reads `version: 1.10` and `value: 1.10` as the text that is written. */
function withWrittenText(node: unknown, writtenAt: (path: Path) => string | undefined, path: Path = []): unknown {
  const child = (item: unknown, step: string | number) => withWrittenText(item, writtenAt, [...path, step]);
  if (path.at(-1) === 'values') return node;
  if (typeof node === 'number' && TEXT_KEYS.has(path.at(-1))) return writtenAt(path) ?? String(node);
  if (Array.isArray(node)) return node.map(child);
  return isMapping(node)
    ? Object.fromEntries(Object.entries(node).map(([key, item]) => [key, child(item, key)]))
    : node;
}

/** The documents of the last of `parts`. The earlier ones are needed to count documents and lines. */
export function documentsIn(parts: string[], { tree, file, template }: StateFile): Field[] {
  const text = parts.join(PART_BREAK);
  const all = readingFile(file, () => parseDocuments(text));
  const first = parts.length === 1 ? 0 : parseDocuments(parts.with(-1, 'last').join(PART_BREAK)).length - 1;
  return all.flatMap((document, index) => {
    if (index < first || !isMapping(document)) return [];
    const at = template === undefined ? fileLocator(tree, file, index) : templateLocator(file, template);
    return new Field(
      withWrittenText(document, (path) => spotIn(file, text, index, path).written),
      at,
      file,
    );
  });
}

/** In a template, a release's keys are looked for after its name. */
export function placedRelease(release: Field, { file, template }: StateFile): Field {
  if (template === undefined) return release;
  return release.holding(release.value, templateLocator(file, template, `name: ${release.get('name').text()}`));
}
