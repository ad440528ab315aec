import * as v from 'valibot';
import { type Path, showPath } from '../model/place.ts';
import { isMapping } from '../model/resource.ts';
import { NoVerdict } from '../system/errors.ts';
import { nearest } from '../system/nearest.ts';
import { YamlError } from '../yaml/error.ts';
import { spotIn } from '../yaml/locate.ts';
import { documentRanges } from '../yaml/nodes.ts';
import { parseStrictly } from '../yaml/strict.ts';
import type { Policy } from './policy.ts';
import { policySchema } from './schema.ts';

const TYPE_NAMES: Record<string, string> = { Array: 'a list', Object: 'a mapping', string: 'text' };

function readData(file: string, text: string): unknown {
  try {
    const documents = documentRanges(text).map((range) => ({ ...range, data: parseStrictly(text, range) }));
    const [first, second] = documents.filter(({ data }) => data !== null);
    if (second) throw new YamlError('a policy is one YAML document', text, second.start);
    return first?.data ?? {};
  } catch (error) {
    throw error instanceof YamlError ? new NoVerdict(`${file}:${error.line}: ${error.message}.`) : error;
  }
}

/** A section whose entries are all commented out is absent. An empty `allow` is not: that would allow everything. */
const withoutEmptySections = (data: unknown): unknown =>
  isMapping(data)
    ? Object.fromEntries(Object.entries(data).filter(([key, value]) => value !== null || key === 'allow'))
    : data;

/** The keys of the mapping that the schema expects at `path`. */
function keysAt(path: Path, data: unknown): string[] {
  type Node = {
    wrapped?: Node;
    item?: Node;
    value?: Node;
    entries?: Record<string, Node>;
    getter?(input: unknown): Node;
  };
  const unwrap = (node: Node | undefined, input: unknown): Node | undefined =>
    node?.wrapped ? unwrap(node.wrapped, input) : (node?.getter?.(input) ?? node);
  let node: Node | undefined = policySchema as Node;
  for (const step of path) {
    data = (data as Record<string | number, unknown>)[step];
    node = unwrap(node?.entries?.[step] ?? node?.item ?? node?.value, data);
  }
  return Object.keys(node?.entries ?? {});
}

function describe(issue: v.BaseIssue<unknown>, path: Path, data: unknown): string {
  const subject = showPath(path) || 'the policy';
  const [key, parent] = [String(path.at(-1)), path.slice(0, -1)];
  if (issue.expected === 'never') {
    const known = keysAt(parent, data);
    const guess = nearest(key, known);
    const hint = guess ? `Did you mean "${guess}"?` : `The keys here are ${known.join(', ')}.`;
    return `unknown key "${key}"${parent.length > 0 ? ` in ${showPath(parent)}` : ''}. ${hint}`;
  }
  if (issue.path?.at(-1)?.origin === 'key') return `${showPath(parent)} needs the key "${key}".`;
  if (!issue.message.startsWith('Invalid')) return `${subject} is wrong: ${issue.message}.`;
  const [expected, received] = [issue.expected ?? '', issue.received].map((type) => TYPE_NAMES[type] ?? type);
  return `${subject} must be ${expected}, not ${issue.input === null ? 'empty' : received}.`;
}

/** Throws NoVerdict with a line for each mistake. */
export function parsePolicy(file: string, saved: string): Omit<Policy, 'tree'> {
  // Lines are counted by their line feeds.
  const text = saved.replace(/\r(?!\n)/g, '\n');
  const data = withoutEmptySections(readData(file, text));
  if (Array.isArray(data)) throw new NoVerdict(`${file}:1: the policy must be a mapping, such as "allow: [HOST]".`);
  const result = v.safeParse(policySchema, data);
  if (result.success) return { ...result.output, file, locate: async (path) => spotIn(file, text, 0, path) };
  const mistakes = result.issues.map((issue) => {
    const path = (issue.path ?? []).map(({ key }) => key as string | number);
    return `${file}:${spotIn(file, text, 0, path).line}: ${describe(issue, path, data)}`;
  });
  throw new NoVerdict(mistakes.join('\n'));
}
