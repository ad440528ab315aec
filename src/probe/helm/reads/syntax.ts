import { remember } from '../../../system/collections.ts';

/** A Go template, reduced to what decides which values it reads. */

export type Term =
  | { kind: 'text'; text: string }
  /** A function, or a word such as `nil`. */
  | { kind: 'word'; name: string }
  /** `.a.b` starts from `.`, `$x.a` from `$x`, and `(f x).a` from a pipeline. */
  | { kind: 'chain'; from: string | Pipeline; fields: string[] };

export interface Pipeline {
  variables: string[];
  declares: boolean;
  commands: Term[][];
}

export type Node =
  /** `afterSlash`: only a `/` stands between it and the action before. */
  | { kind: 'action'; pipeline: Pipeline; afterSlash?: boolean }
  | { kind: 'if' | 'with' | 'range'; pipeline: Pipeline; body: Node[]; otherwise: Node[] };

export interface Template {
  body: Node[];
  /** Without the empty ones, which replace no other. */
  defines: [string, Node[]][];
}

const TOKEN = /\s*(-?\}\}|"(?:[^"\\\n]|\\.)*"?|`[^`]*`?|'(?:[^'\\\n]|\\.)*'?|:=|[=|,(]|\)[.\w]*|[^\s()|,=:"`'}]+|\S)/y;

/** The tokens of each action, and the text before it. Text that is no template gives nonsense, and never an error. */
function actionsIn(text: string): { tokens: string[]; before: string }[] {
  const actions = [];
  let [before, end] = ['', 0];
  for (let at = text.indexOf('{{'); at >= 0; at = text.indexOf('{{', at)) {
    before += text.slice(end, at);
    at += text[at + 2] === '-' ? 3 : 2;
    if (/^\s?\/\*/.test(text.slice(at, at + 3))) {
      at = text.indexOf('*/', at) + 1 || text.length;
      end = text.indexOf('}}', at) + 2;
      continue;
    }
    const tokens: string[] = [];
    for (TOKEN.lastIndex = at; ;) {
      const token = TOKEN.exec(text)?.[1];
      at = token === undefined ? text.length : TOKEN.lastIndex;
      if (token === undefined || token === '}}' || token === '-}}') break;
      tokens.push(token);
    }
    actions.push({ tokens, before });
    [before, end] = ['', at];
  }
  return actions;
}

function termOf(token: string): Term {
  if (/^["`']/.test(token)) return { kind: 'text', text: token.slice(1, -1) };
  if (/^\d+$/.test(token)) return { kind: 'text', text: token };
  if (!/^[.$]/.test(token)) return { kind: 'word', name: token };
  const [from, ...fields] = token.split('.');
  return { kind: 'chain', from: from || '.', fields: fields.filter(Boolean) };
}

/** Takes tokens from the end of `reversed`, up to a closing parenthesis. */
function readPipeline(reversed: string[]): Pipeline {
  const ahead = reversed.slice(-4).toReversed();
  const sign = [1, 3].find((index) => ahead[0]?.startsWith('$') && /^:?=$/.test(ahead[index] ?? '')) ?? -1;
  const head = reversed.splice(reversed.length - sign - 1);
  const variables = head.filter((token) => token.startsWith('$')).toReversed();

  const commands: Term[][] = [[]];
  while (reversed.length > 0 && !reversed.at(-1)?.startsWith(')')) {
    const token = reversed.pop() ?? '';
    if (token === '|') commands.push([]);
    else if (token !== '(') commands.at(-1)?.push(termOf(token));
    else {
      const from = readPipeline(reversed);
      commands.at(-1)?.push({ kind: 'chain', from, fields: reversed.pop()?.split('.').slice(1) ?? [] });
    }
  }
  return { variables, declares: head[0] === ':=', commands };
}

const pipelineOf = (tokens: string[]): Pipeline => readPipeline(tokens.toReversed());

const isControl = (word: string | undefined) => word === 'if' || word === 'with' || word === 'range';

const HAS_EFFECT = /^(?:include|tpl|required|fail|set|unset|(?:merge|mustMerge)\w*)$/;

/** What is put in a variable that nothing uses is only named: `list` hands its arguments on, and does no more. */
const onlyNamed = (tokens: string[]): string[] => tokens.map((token) => (/^[a-z]/i.test(token) ? 'list' : token));

export function parseTemplate(text: string): Template {
  const template: Template = { body: [], defines: [] };
  /** The open blocks: where nodes go now, and where they go after `else`. */
  const open: { nodes: Node[]; otherwise?: Node[] }[] = [];
  /** The declarations of each variable that nothing has used yet, and that have no other effect. */
  const unused = new Map<string, { node: Node; tokens: string[] }[]>();
  let helper = '';
  const add = (node: Node) => (open.at(-1)?.nodes ?? template.body).push(node);
  const control = (kind: 'if' | 'with' | 'range', tokens: string[]) => {
    const node = { kind, pipeline: pipelineOf(tokens), body: [], otherwise: [] };
    add(node);
    return { nodes: node.body, otherwise: node.otherwise };
  };

  const actions = actionsIn(text);
  for (const [index, { tokens, before }] of actions.entries()) {
    const [word, second = '', ...rest] = tokens;
    if (word === 'define') helper = second;
    else if (open.length === 0) helper = '';
    for (const token of second === ':=' ? rest : tokens) unused.delete(helper + token.split('.')[0]);
    if (word === 'template' || word === 'block') {
      add({ kind: 'action', pipeline: pipelineOf(['include', second, '(', ...rest, ')']) });
    }
    if (word === 'define' || word === 'block') {
      const nodes: Node[] = [];
      const next = actions[index + 1];
      if (next?.tokens[0] !== 'end' || next.before.trim() !== '') template.defines.push([second.slice(1, -1), nodes]);
      open.push({ nodes });
    } else if (isControl(word)) open.push(control(word, tokens.slice(1)));
    else if (word === 'end') open.pop();
    else if (word === 'else') {
      open.push({ nodes: open.pop()?.otherwise ?? [] });
      if (isControl(second)) open.splice(-1, 1, control(second, rest));
    } else if (word !== 'template') {
      const node: Node = { kind: 'action', pipeline: pipelineOf(tokens), afterSlash: before === '/' };
      add(node);
      if (second === ':=' && !rest.some((token) => HAS_EFFECT.test(token)))
        remember(unused, helper + word, () => []).push({ node, tokens });
    }
  }
  for (const { node, tokens } of [...unused.values()].flat()) node.pipeline = pipelineOf(onlyNamed(tokens));
  return template;
}
