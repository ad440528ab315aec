import { bounded, field, type Flow, keysOf, listOf, OPAQUE, textsOf, UNKNOWN } from './flow.ts';

/** What a template function gives, and what it does with its arguments. */
interface Effect {
  result: Flow;
  /** Those that it uses whole, each with the one that it puts before it and a slash. */
  consumes?: { flow: Flow; before?: Flow }[];
  /** Those that have an effect even if they are not in the result, or the result is dropped. */
  tests?: Flow;
}

type Model = (args: Flow[]) => Effect;

const MAX_TEXTS = 16;

const lookUp = (flow: Flow = [], keys: Flow[]): Flow =>
  keys.reduce((node, key) => bounded(keysOf(key).flatMap((name) => field(node, name))), flow);

function dict(args: Flow[]): Flow {
  const fields = new Map<string, Flow>();
  for (let index = 0; index < args.length; index += 2) {
    for (const key of keysOf(args[index] ?? []))
      fields.set(key, [...(fields.get(key) ?? []), ...(args[index + 1] ?? [])]);
  }
  return [{ fields }];
}

/** Follows the building of strings, since they name keys and helpers. */
function joined(args: Flow[], add: (text: string, next: string) => string, first: string[]): Effect {
  const texts = args.reduce((sofar, arg) => {
    const all = sofar.flatMap((text) => textsOf(arg).map((next) => add(text, next)));
    return all.length > MAX_TEXTS ? sofar.map((text) => add(text, UNKNOWN)) : all;
  }, first);
  return {
    result: texts.map((text) => ({ text: text.length > 200 ? UNKNOWN : text })),
    consumes: [{ flow: args.flat() }],
  };
}

function printf([format = [], ...args]: Flow[]): Effect {
  const formats = textsOf(format);
  const gaps = formats.map((text) => (/%[^sv]/.test(text) || text.includes(UNKNOWN) ? [] : text.split(/%[sv]/)));
  const consumes = args.map((flow, index) => ({
    flow,
    before: gaps.every((gap) => gap[index] === '/') ? args[index - 1] : undefined,
  }));
  return { ...joined(args, (text, next) => text.replace(/%\w/, () => next), formats), consumes };
}

const each = (names: string, model: Model) => names.split(' ').map((name) => [name, model] as const);

const MODELS = new Map<string, Model>([
  ...each('default coalesce or and deepCopy merge mergeOverwrite', (args) => ({
    result: args.flat(),
  })),
  // What is turned into text counts once it is printed, which a checksum never is.
  ...each('toYaml toJson toPrettyJson toRawJson fromYaml fromJson omit pick unset', ([first = []]) => ({
    result: first,
  })),
  ...each('sha1sum sha256sum adler32sum not eq ne lt le gt ge empty len keys', () => ({ result: OPAQUE })),
  ...each('kindIs kindOf typeIs typeOf', () => ({ result: OPAQUE })),
  ...each('index get', ([from, ...keys]) => ({ result: lookUp(from, keys) })),
  ...each('list tuple', (args) => ({ result: [{ fields: new Map(args.map((arg, index) => [String(index), arg])) }] })),
  ...each('concat compact uniq reverse rest initial without slice', (args) => ({
    result: listOf(field(args.flat(), UNKNOWN)),
  })),
  ...each('first last', ([list = []]) => ({ result: field(list, UNKNOWN) })),
  ...each('append prepend push', ([list = [], item = []]) => ({ result: listOf([...field(list, UNKNOWN), ...item]) })),
  ['hasKey', ([from, ...keys]) => ({ result: lookUp(from, keys) })],
  ['dig', (args) => ({ result: [...lookUp(args.at(-1), args.slice(0, -2)), ...(args.at(-2) ?? [])] })],
  ['pluck', ([key = [], ...dicts]) => ({ result: listOf(lookUp(dicts.flat(), [key])) })],
  ['ternary', (args) => ({ result: args.slice(0, 2).flat() })],
  ['required', ([, value = []]) => ({ result: value })],
  ['dict', (args) => ({ result: dict(args) })],
  ['set', ([into = [], ...entry]) => ({ result: [...into, ...dict(entry)] })],
  ['print', (args) => joined(args, (text, next) => text + next, [''])],
  ['printf', printf],
]);

/** `mustMerge` is `merge`, and so on. */
const plainName = (name: string): string => name.replace(/^must(\w)/, (_, letter: string) => letter.toLowerCase());

/** Whether a function changes its first argument, which others may hold too. */
export const mutates = (name: string): boolean => ['set', 'merge', 'mergeOverwrite'].includes(plainName(name));

/** These do nothing but hand their arguments on. */
const CARRIERS = new Set(['default', 'coalesce', 'or', 'dict', 'list', 'tuple', 'deepCopy']);

/** Any function without a model may use all that it is given. */
export function effectOf(name: string, args: Flow[]): Effect {
  const effect = MODELS.get(plainName(name))?.(args) ?? { result: OPAQUE, consumes: [{ flow: args.flat() }] };
  const keys = name === 'dict' ? args.filter((_, index) => index % 2 === 0) : [];
  return { ...effect, tests: (CARRIERS.has(plainName(name)) ? keys : args).flat() };
}
