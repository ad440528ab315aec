import type { Locator, Path, Spot } from '../model/place.ts';
import { isMapping, type Mapping, valueAt } from '../model/resource.ts';
import { spotIn } from '../yaml/locate.ts';
import { parseValue, YamlError } from '../yaml/parse.ts';
import type { Field } from './field.ts';

/** A copy of `node` in which `change` has replaced every string, and `changeKey` every key. */
export function mapStrings(
  node: unknown,
  change: (text: string, path: Path) => unknown,
  changeKey: (key: string) => string = (key) => key,
): unknown {
  const visit = (value: unknown, path: Path): unknown => {
    if (typeof value === 'string') return change(value, path);
    if (Array.isArray(value)) return value.map((item: unknown, index) => visit(item, [...path, index]));
    if (!isMapping(value)) return value;
    return Object.fromEntries(
      Object.entries(value).map(([key, item]) => [changeKey(key), visit(item, [...path, key])]),
    );
  };
  return visit(node, []);
}

/** RFC 7386: mappings merge, null deletes, and anything else replaces. */
export function mergePatch(original: unknown, patch: unknown): unknown {
  if (!isMapping(patch)) return patch;
  const merged = new Map(Object.entries(isMapping(original) ? original : {}));
  for (const [key, value] of Object.entries(patch)) {
    if (value === null) merged.delete(key);
    else if (value !== undefined) merged.set(key, mergePatch(merged.get(key), value));
  }
  return Object.fromEntries(merged);
}

/** Locates in `patch` whatever `mergePatch` took from it, and the rest in the original. */
export function patchedLocator(original: Locator, patch: unknown, inPatch: Locator): Locator {
  const decides = (path: Path) =>
    path.some((_, index) => {
      const node = valueAt(patch, path.slice(0, index + 1));
      return node !== undefined && !isMapping(node);
    });
  return (path, within) => (decides(path) ? inPatch : original)(path, within);
}

/** The same place, with no offer to edit it. */
export const uneditable = ({ address: _address, ...spot }: Spot): Spot => spot;

/** Leads to a string that was filled in as `written`, and then read as a number. */
export const asWritten =
  (locate: Locator, path: Path, written: string): Locator =>
  async () => ({ ...uneditable(await locate(path)), written });

/** For YAML that was filled in to give `text`: tells how a number is spelled there, which its template does not show. */
export const spelledIn =
  (text: string, locate: Locator): Locator =>
  async (path, within) => {
    const spot = await locate(path, within);
    const { written } = spotIn(spot.file, text, 0, path);
    return written === undefined || written === spot.written ? spot : { ...uneditable(spot), written };
  };

/** The YAML that a string holds. The parser's own words are withheld, because they can quote a Secret. */
export function parseEmbedded(text: string, field: Field): unknown {
  try {
    return parseValue(text);
  } catch (error) {
    if (error instanceof YamlError) throw field.fault(`does not hold valid YAML: see line ${error.line} of its text`);
    throw error;
  }
}

export const embeddedMapping = (text: string, field: Field): Mapping =>
  field.holding(parseEmbedded(text, field), field.at).mapping();

/** Where a variable or parameter is given its value. `key` is the field that refers to it. */
type FilledSpot = Spot & { key?(): Promise<Spot> };

export const spotOfKey = async (spot: FilledSpot): Promise<Spot> => spot.key?.() ?? spot;

/** Locates in an object whose strings were filled in from variables or parameters. */
export function filledLocator(
  template: unknown,
  locate: Locator,
  /** Where the value of a string that is one reference is written; `partial` if the string only holds some. */
  originOf: (text: string, path: Path) => Locator | 'partial' | undefined,
): Locator {
  return async (path, within) => {
    const written = valueAt(template, path);
    const origin = typeof written === 'string' ? originOf(written, path) : undefined;
    if (origin === undefined) return locate(path, within);
    // Setting such a string would drop its references.
    if (origin === 'partial') return uneditable(await locate(path, within));
    return { ...(await origin([])), key: async () => spotOfKey(await locate(path)) };
  };
}
