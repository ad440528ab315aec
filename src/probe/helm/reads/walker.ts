import { uniqueBy } from '../../../system/collections.ts';
import { field, type Flow, Numbering, OPAQUE, pathsIn, textsOf, TooComplex, UNKNOWN } from './flow.ts';
import { effectOf, mutates } from './functions.ts';
import type { Node, Pipeline, Term } from './syntax.ts';

type Variables = Map<string, { flow: Flow }>;

export interface Print {
  path: string[];
  /** What may stand before it, with a slash between them. Empty if that is not known. */
  after: string[][];
}

function addAll(known: Map<string, string[]>, paths: string[][]): void {
  for (const path of paths) known.set(path.join('.'), path);
}

const ownPaths = (flow: Flow): string[][] => flow.flatMap((source) => ('path' in source ? [source.path] : []));

/** Past any of these, what is being followed counts as used whole. */
const MOST = { depth: 40, sources: 200, pathLength: 14, steps: 2_000_000 };

function fits(name: string, pattern: string): boolean {
  const pieces = pattern.split(UNKNOWN);
  if (pieces.length === 1) return name === pattern;
  return name.startsWith(pieces[0] ?? '') && name.endsWith(pieces.at(-1) ?? '');
}

/**
 * Walks every branch of a chart's templates, and notes which values they could read under any settings.
 * Where it cannot follow, it errs towards "read".
 */
export class Walker {
  /** Paths that an expression leads to. */
  readonly named = new Map<string, string[]>();
  /** Paths whose value decides something, as in a condition. What only rests in a variable is not among them. */
  readonly tested = new Map<string, string[]>();
  /** Each way in which a path is used with all below it. */
  readonly prints = new Map<string, Print>();
  /** Paths that are given to a function which changes its argument. */
  readonly changed = new Map<string, string[]>();
  /** Every field name and string in the templates. */
  readonly words = new Set<string>();
  /** The values of the chart being walked, for a context whose origin was lost. */
  values: Flow = [];
  readonly #numbering = new Numbering();
  readonly #walked = new Set<string>();
  #depth = 0;
  #steps = 0;
  #assignments = 0;

  constructor(
    private readonly defines: Map<string, Node[]>,
    /** Templates in values and data files, any of which `tpl` may be given. */
    private readonly snippets: Node[],
  ) {}

  enter(name: string, body: Node[], dot: Flow): void {
    const call = `${name} ${dot.map((source) => this.#numbering.of(source))}`;
    if (this.#walked.has(call)) return;
    this.#walked.add(call);
    if (this.#depth >= MOST.depth) return this.#consume(dot);
    this.#depth++;
    this.#nodes(body, dot, new Map([['$', { flow: dot }]]));
    this.#depth--;
  }

  #consume(flow: Flow, before: Flow = []): void {
    const after = before.some((source) => 'text' in source && source.text.includes(UNKNOWN)) ? [] : pathsIn(before);
    for (const path of pathsIn(flow)) this.prints.set([path, ...after].join('\n'), { path, after });
  }

  #note(flow: Flow): Flow {
    this.#steps += flow.length + 1;
    if (this.#steps > MOST.steps) throw new TooComplex();
    const sources = flow.length > 1 ? uniqueBy(flow, (source) => this.#numbering.of(source)) : flow;
    const paths = ownPaths(sources);
    addAll(this.named, paths);
    if (sources.length <= MOST.sources && paths.every(({ length }) => length <= MOST.pathLength)) return sources;
    this.#consume(sources);
    return OPAQUE;
  }

  #nodes(nodes: Node[], dot: Flow, outer: Variables): void {
    const variables = new Map(outer);
    let printed: Flow = [];
    for (const node of nodes) {
      const before = printed;
      printed = [];
      if (node.kind !== 'action') this.#control(node, dot, new Map(variables));
      else {
        const flow = this.#pipeline(node.pipeline, dot, variables);
        if (node.pipeline.variables.length === 0) printed = flow;
        this.#consume(printed, node.afterSlash ? before : []);
      }
    }
  }

  #control({ kind, pipeline, body, otherwise }: Extract<Node, { body: Node[] }>, dot: Flow, variables: Variables) {
    const flow = this.#pipeline(pipeline, dot, variables);
    addAll(this.tested, ownPaths(flow));
    const inner = kind === 'if' ? dot : kind === 'with' ? flow : this.#note(field(flow, UNKNOWN));
    if (kind === 'range') {
      for (const name of pipeline.variables)
        variables.set(name, { flow: name === pipeline.variables.at(-1) ? inner : OPAQUE });
    }
    const before = this.#assignments;
    this.#nodes(body, inner, variables);
    // What one turn of a loop assigns, the next reads.
    if (kind === 'range' && this.#assignments > before) this.#nodes(body, inner, variables);
    this.#nodes(otherwise, dot, variables);
  }

  #pipeline({ commands, variables: names, declares }: Pipeline, dot: Flow, variables: Variables): Flow {
    const [flow = []] = commands.reduce<Flow[]>(
      (piped, terms) => [this.#note(this.#command(terms, piped, dot, variables))],
      [],
    );
    for (const name of names) {
      const variable = declares ? undefined : variables.get(name);
      if (!variable) variables.set(name, { flow });
      else {
        variable.flow = this.#note([...variable.flow, ...flow]);
        this.#assignments++;
      }
    }
    return flow;
  }

  #command([head, ...terms]: Term[], piped: Flow[], dot: Flow, variables: Variables): Flow {
    const args = [...terms.map((term) => this.#term(term, dot, variables)), ...piped];
    if (head?.kind !== 'word') {
      this.#consume(args.flat());
      return head ? this.#term(head, dot, variables) : [];
    }
    const [first = [], second = []] = args;
    if (head.name === 'include') {
      addAll(this.tested, pathsIn(first));
      this.#include(textsOf(first), second);
    } else if (head.name === 'tpl') {
      this.#consume(first);
      this.enter(UNKNOWN, this.snippets, second);
    } else {
      const isShared = terms[0]?.kind === 'chain' && typeof terms[0].from === 'string';
      return this.#call(head.name, args, isShared);
    }
    return OPAQUE;
  }

  #call(name: string, args: Flow[], isShared: boolean): Flow {
    const { result, consumes = [], tests = [] } = effectOf(name, args);
    if (mutates(name)) {
      addAll(this.changed, pathsIn(args.flat()));
      if (isShared) this.#consume(args.slice(1).flat());
    }
    addAll(this.tested, pathsIn(tests));
    for (const { flow, before } of consumes) this.#consume(flow, before);
    return result;
  }

  #include(patterns: string[], dot: Flow): void {
    for (const pattern of patterns) {
      const names = pattern.includes(UNKNOWN)
        ? [...this.defines.keys()].filter((name) => fits(name, pattern))
        : [pattern];
      // The helper may be that of a dependency which could not be had.
      if (!names.some((name) => this.defines.has(name))) addAll(this.tested, pathsIn(dot));
      for (const name of names) this.enter(name, this.defines.get(name) ?? [], dot);
    }
  }

  #term(term: Term, dot: Flow, variables: Variables): Flow {
    if (term.kind === 'word') return effectOf(term.name, []).result;
    for (const word of term.kind === 'text' ? term.text.split('.') : term.fields) this.words.add(word);
    if (term.kind === 'text') return [{ text: term.text }];

    const { from, fields } = term;
    const start =
      typeof from !== 'string' ? this.#pipeline(from, dot, variables) : from === '.' ? dot : variables.get(from)?.flow;
    const step = (flow: Flow, key: string) => {
      const next = field(flow, key);
      return key === 'Values' && next.every((source) => 'text' in source) ? this.values : next;
    };
    return this.#note(fields.reduce(step, start ?? OPAQUE));
  }
}
