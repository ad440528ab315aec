import { type Locator, placeOf } from '../../model/place.ts';
import { stringAt } from '../../model/resource.ts';
import { pathsMatching, type Written } from '../../render/kustomize/fields.ts';
import type { InputFile, Layer } from '../../render/kustomize/layer.ts';
import { pluginReferences } from '../../render/kustomize/references.ts';
import { placeAt } from '../../yaml/locate.ts';
import type { Fragment } from './route.ts';

const keyed = (key: string, data: string, locate: Locator): Fragment => ({ pointer: ['data', key], data, locate });

/** Locates in the text of a file from `start` on. The file need not be YAML, so only text in it can be replaced. */
const textLocator =
  ({ file, content, locatorOf }: InputFile, start: number): Locator =>
  async (_, within) => {
    if (file === undefined) return locatorOf(0)([]);
    const text = content.toString();
    const offset = text.indexOf(within?.text ?? '', start + (within?.offset ?? 0));
    const address = within && { file, document: 0, path: [] };
    return { ...placeAt(file, text, Math.max(offset, start)), exact: true, address };
  };

function wholeFile(key: string, input: InputFile): Fragment {
  const inText = textLocator(input, 0);
  return keyed(key, input.content.toString(), (path, within) =>
    path.length > 0 ? input.locatorOf(0)(path, within) : inText(path, within),
  );
}

function envLines(input: InputFile): Fragment[] {
  const lines = input.content.toString().matchAll(/^[ \t\uFEFF]*([^#=\s][^=\r\n]*)=(.*)/gm);
  return [...lines].map(({ 0: line, 1: key = '', 2: value = '', index }) =>
    keyed(key, value, textLocator(input, index + line.length - value.length)),
  );
}

const literals = ({ data, locate }: Written): Fragment[] =>
  pathsMatching(data, 'literals.*').map((path) => {
    const [key = '', ...rest] = (stringAt(data, ...path) ?? '').split('=');
    const value = rest.join('=').replace(/^(["'])([^]*)\1$/, '$2');
    return keyed(key, value, async (inner, within) => {
      const spot = await locate(path, { text: within?.text ?? value, offset: key.length + 1 + (within?.offset ?? 0) });
      // The scalar is `KEY=value`, so only text inside it can be replaced.
      return within && inner.length === 0 ? spot : { ...placeOf(spot), exact: inner.length === 0 };
    });
  });

/** The keys that a ConfigMap or Secret generator writes. */
export function generatedKeys(generator: Written, layer: Layer): Fragment[] {
  const fromFiles = pluginReferences(generator.data).flatMap(({ key, location }) => {
    const input = layer.files.get(location);
    if (!input) return [];
    return key === undefined ? envLines(input) : [wholeFile(key, input)];
  });
  return [...fromFiles, ...literals(generator)];
}
