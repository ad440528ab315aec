import { below, type Locator } from '../../model/place.ts';
import { isMapping, mappingAt, stringAt, valueAt } from '../../model/resource.ts';
import { unlessBroken } from '../../system/broken.ts';
import type { Written } from '../../render/kustomize/fields.ts';
import type { InputFile } from '../../render/kustomize/layer.ts';
import { parseDocuments } from '../../yaml/parse.ts';
import { leavesOf } from '../helm/values.ts';
import type { Fragment } from './route.ts';
import type { Selector } from './selector.ts';

export interface Patch {
  selector: Selector;
  fragment: Fragment;
}

const documentsOf = (text: string, locatorOf: (document: number) => Locator): Written<unknown>[] =>
  (unlessBroken(() => parseDocuments(text)) ?? []).map((data, document) => ({ data, locate: locatorOf(document) }));

export const documentsIn = (input: InputFile | undefined): Written<unknown>[] =>
  input ? documentsOf(input.content.toString(), input.locatorOf) : [];

function operationsIn(operations: unknown[], locate: Locator): Fragment[] {
  return operations.flatMap((operation, index) => {
    const data = valueAt(operation, ['value']);
    if (data === undefined || stringAt(operation, 'op') === 'test') return [];
    const tokens = (stringAt(operation, 'path') ?? '').split('/').slice(1);
    const pointer = tokens.map((token) => token.replaceAll('~1', '/').replaceAll('~0', '~'));
    return [{ pointer, data, locate: below(locate, [index, 'value']) }];
  });
}

/** Without a target, a strategic merge patch is for the resource that it names. */
export function patchesIn(documents: Written<unknown>[], target?: Selector): Patch[] {
  return documents.flatMap(({ data, locate }): Patch[] => {
    if (Array.isArray(data))
      return operationsIn(data, locate).map((fragment) => ({ selector: target ?? {}, fragment }));
    if (!isMapping(data)) return [];
    const { name, namespace } = mappingAt(data, 'metadata');
    return [{ selector: target ?? { kind: data.kind, name, namespace }, fragment: { pointer: [], data, locate } }];
  });
}

/** An item of `patches` or `patchesJson6902`, or the plugin that stands for one. */
export function patchesOf({ data, locate }: Written, files: Map<string, InputFile>): Patch[] {
  const field = ['patch', 'patches', 'jsonOp'].find((key) => stringAt(data, key));
  const documents = field
    ? documentsOf(stringAt(data, field) ?? '', () => below(locate, [field]))
    : documentsIn(files.get(stringAt(data, 'path') ?? ''));
  return patchesIn(documents, isMapping(data.target) ? data.target : undefined);
}

export const imagesSetBy = ({ data, pointer }: Fragment): string[] =>
  leavesOf(data, pointer).flatMap(({ path, value }) =>
    path.at(-1) === 'image' && typeof value === 'string' ? [value] : [],
  );
