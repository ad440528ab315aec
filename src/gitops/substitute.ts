import type { Locator } from '../model/place.ts';
import { type Claimed, type Mapping, stringAt } from '../model/resource.ts';
import type { Variable } from '../model/target.ts';
import { references, substitute } from '../overrides/variables.ts';
import { parseValue, YamlError } from '../yaml/parse.ts';
import { filledLocator, mapStrings } from './data.ts';

const SWITCH = 'kustomize.toolkit.fluxcd.io/substitute';
const NEEDS_QUOTES = /^[\s!"#%&'*,>@[\]`{|}]|^[-?:]\s|:\s|\s#|[:\s]$|\n/;

const filledFromSecrets = new WeakSet<Mapping>();

/** Whether `substituted` put a Secret's value into this object. */
export const holdsSecret = ({ body }: Claimed): boolean => filledFromSecrets.has(body);

const optsOut = (body: Mapping): boolean =>
  ['labels', 'annotations'].some((place) => stringAt(body, 'metadata', place, SWITCH) === 'disabled');

/**
 * Flux substitutes in Kustomize's output, which quotes only what it must, and reads the result as YAML.
 * So `enabled: "${ON}"` can become false, and `tag: "${TAG}"` a number.
 */
function reread(written: string, filled: string): unknown {
  if (filled === written || NEEDS_QUOTES.test(written)) return filled;
  try {
    return parseValue(filled) ?? null;
  } catch (error) {
    if (error instanceof YamlError) return filled;
    throw error;
  }
}

/** The object as Flux applies it. A variable that has neither value nor default is left as written. */
export function substituted(object: Claimed, variables: Record<string, Variable>): Claimed {
  if (optsOut(object.body)) return object;
  const variable = (name: string) => (Object.hasOwn(variables, name) ? variables[name] : undefined);
  const used: string[] = [];
  const fill = (text: string) =>
    substitute(text, (name) => {
      used.push(name);
      return variable(name)?.value;
    });
  const originOf = (text: string): Locator | 'partial' | undefined => {
    const [first] = references(text, 'flux');
    if (!first) return undefined;
    const defined = variable(first.name);
    return defined && first.start === 0 && first.end === text.length && fill(text) === defined.value
      ? defined.at
      : 'partial';
  };

  const filled = {
    ...object,
    name: fill(object.name),
    namespace: object.namespace && fill(object.namespace),
    body: mapStrings(object.body, (text) => reread(text, fill(text)), fill) as Mapping,
    locate: filledLocator(object.body, object.locate, originOf),
  };
  if (used.some((name) => variable(name)?.secret)) filledFromSecrets.add(filled.body);
  return filled;
}
