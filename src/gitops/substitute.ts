import type { Locator, Path } from '../model/place.ts';
import type { Claimed, Mapping } from '../model/resource.ts';
import type { Declaration, Variable } from '../model/target.ts';
import { applySplices } from '../overrides/override.ts';
import {
  expansions,
  followsRegistry,
  NAME_LEFT_TO_FLUX,
  type Reference,
  references,
  substitute,
} from '../overrides/variables.ts';
import { parseValue, YamlError } from '../yaml/parse.ts';
import { asWritten, filledLocator, mapStrings } from './data.ts';
import { optsOutOfVariables } from './kinds.ts';
import { holdsVersion } from './stand-ins.ts';

export const NEEDS_QUOTES = /^[\s!"#%&'*,>@[\]`{|}]|^[-?:]\s|:\s|\s#|[:\s]$|\n/;

const LONGEST_LINE = 300;

type Variables = Record<string, Variable>;

const withSecrets = new WeakSet<Mapping>();

/** Whether a Secret's value was put into this object. */
export const holdsSecret = ({ body }: Claimed): boolean => withSecrets.has(body);

export function markSecret({ body }: Claimed): void {
  withSecrets.add(body);
}

export function reread(filled: string): unknown {
  try {
    return parseValue(filled) ?? null;
  } catch (error) {
    if (error instanceof YamlError) return filled;
    throw error;
  }
}

/** A pipeline edits the file, whose quotes are not known here. Text is the safe guess wherever a number would differ. */
function afterPipeline(filled: string, path: Path): unknown {
  const value = reread(filled);
  const isAlike = typeof value === 'boolean' || (typeof value === 'number' && !holdsVersion(path));
  return isAlike && String(value) === filled ? value : filled;
}

const lookUp = (variables: Variables, name: string) => (Object.hasOwn(variables, name) ? variables[name] : undefined);

/** Whether what follows `before` in the string at `path` is a later part of an image's name. */
function endsImage(before: string, path: Path): boolean {
  // A source's `ref.tag` is no image's.
  if (path[1] === 'ref') return false;
  const line = before.slice(before.lastIndexOf('\n') + 1);
  const [, key = path.join('.'), start = line] = /^[\s-]*([\w.][\w.-]*): +["']?(\S*)$/.exec(line) ?? [];
  if (/\s|:\/\//.test(start)) return false;
  return /(?:tag|digest)$/i.test(key) || (/image|repository|registry/i.test(key) && followsRegistry(start));
}

/**
 * The object as it is applied. Flux's variables beat the pipeline's, and only Flux knows defaults and escapes.
 * A variable that has neither value nor default is left as written, unless Flux is known to empty it in an image.
 */
export function substituted(
  object: Claimed,
  { variables, noOtherVariables }: Declaration,
  pipeline: Variables = {},
): Claimed {
  const flux = optsOutOfVariables(object.body) ? undefined : variables;
  const variable = (name: string) => lookUp(flux ?? {}, name) ?? lookUp(pipeline, name);
  const isFilled = ({ name }: Reference) => flux !== undefined || variable(name) !== undefined;
  const byFlux = ({ name }: Reference) => flux && (lookUp(flux, name) || !lookUp(pipeline, name));
  let secret = false;

  const fill = (text: string, path: Path = []) => {
    const valueOf = (name: string) => {
      secret ||= variable(name)?.secret === true;
      // Knative must not be given a `${NAME}` that Flux would never let through.
      const isKnatives = name === 'NAME' && path.at(-1) === 'default';
      return variable(name)?.value ?? (isKnatives ? NAME_LEFT_TO_FLUX : undefined);
    };
    const splices = references(text, 'flux')
      .filter(isFilled)
      .flatMap((reference) => {
        const known = expansions([reference], valueOf);
        if (known.length > 0 || !flux || !noOtherVariables) return known;
        const before = substitute(text.slice(Math.max(reference.start - LONGEST_LINE, 0), reference.start), valueOf);
        return endsImage(before, path) ? expansions([reference], () => '') : [];
      });
    return applySplices(text, splices);
  };
  // Flux substitutes in Kustomize's output, which quotes only what it must, and reads the result as YAML.
  // So `enabled: "${ON}"` can become false, and `tag: "${TAG}"` a number.
  const typed = (text: string, path: Path) => {
    const filled = fill(text, path);
    // With a tag missing Flux fails on its own YAML. The name shows better why.
    if (filled === text || filled.endsWith(':') || NEEDS_QUOTES.test(text)) return filled;
    return references(text, 'flux').some(byFlux) ? reread(filled) : afterPipeline(filled, path);
  };
  const originOf = (text: string, path: Path): Locator | 'partial' | undefined => {
    const [first] = references(text, 'flux');
    if (!first) return undefined;
    const defined = variable(first.name);
    // No quotes around a variable's value would keep it text, so the fault is where it is used.
    if (typeof typed(text, path) === 'number' && !references(text, 'flux').some(({ name }) => variable(name)?.secret))
      return asWritten(object.locate, path, fill(text));
    const isWhole = defined && first.start === 0 && first.end === text.length && fill(text) === defined.value;
    return isWhole ? defined.at : 'partial';
  };

  const filled = {
    ...object,
    name: fill(object.name),
    namespace: object.namespace && fill(object.namespace),
    body: mapStrings(object.body, typed, fill) as Mapping,
    locate: filledLocator(object.body, object.locate, originOf),
  };
  if (secret) markSecret(filled);
  return filled;
}
