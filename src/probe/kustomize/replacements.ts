import type { Locator } from '../../model/place.ts';
import { isMapping, listAt, type Mapping, mappingAt, stringAt } from '../../model/resource.ts';
import { mappingsIn, withCanonicalFields, type Written } from '../../render/kustomize/fields.ts';
import type { Layer } from '../../render/kustomize/layer.ts';
import { documentsIn } from './patches.ts';
import { matchesWhole } from './pattern.ts';
import { parseFieldPath, type Route } from './route.ts';
import { selects } from './selector.ts';
import { type Subject, subjectOf } from './subject.ts';
import { type Piece, preceded, slice, type Version } from './version.ts';

/** A copy from one field into another: a replacement, a variable of `vars`, or a transformer's prefix or suffix. */
export interface Replacement {
  locate: Locator;
  /** The source, after as many of its changes as were made by then. */
  from: { subject: Subject; changes: number; route: Route };
  /** The rest of a route below the field that is replaced; undefined if it does not lead there. */
  reach(route: Route, versions: Version[]): Route | undefined;
  /** The field's new text; empty if it stays as it is. */
  result(source: Version, old: Version | undefined): Piece[];
}

/** The range of each part between delimiters. */
function ranges(value: string, delimiter: string): [number, number][] {
  let start = 0;
  return value.split(delimiter).map((part) => {
    const range: [number, number] = [start, start + part.length];
    start = range[1] + delimiter.length;
    return range;
  });
}

function taken(source: Version, { delimiter, index = 0 }: Mapping): Piece[] {
  if (!delimiter) return source.pieces;
  const range = ranges(source.value, String(delimiter))[Number(index)];
  return range ? slice(source, ...range) : [];
}

function placed(pieces: Piece[], old: Version | undefined, { delimiter, index = 0 }: Mapping): Piece[] {
  if (!delimiter || !old) return pieces;
  const range = ranges(old.value, String(delimiter))[Number(index)];
  if (range) return [...slice(old, 0, range[0]), ...pieces, ...slice(old, range[1])];
  const [before, after] = Number(index) < 0 ? [pieces, old.pieces] : [old.pieces, pieces];
  return [...before, ...preceded(String(delimiter), after)];
}

function restBelow(fieldPath: Route, route: Route): Route | undefined {
  const leadsThere = fieldPath.every((wanted, depth) => {
    const step = route[depth];
    if (typeof wanted === 'string' || typeof step !== 'object') return wanted === step;
    return wanted.name === undefined
      ? (wanted.index ?? step.index) === step.index
      : matchesWhole(wanted.name, step.name ?? '');
  });
  return leadsThere ? route.slice(fieldPath.length) : undefined;
}

function sourceIn(
  subjects: Subject[],
  selector: Mapping,
  fieldPath = 'metadata.name',
): Replacement['from'] | undefined {
  const subject = subjects.find((candidate) => selects(selector, candidate));
  return subject && { subject, changes: subject.changes.length, route: parseFieldPath(fieldPath) };
}

/** A source that is no resource, but a field of the configuration itself. */
const ownField = (holder: Written, field: string, layer: Layer): Replacement['from'] | undefined =>
  stringAt(holder.data, field)
    ? { subject: subjectOf({ kind: '', name: '' }, holder, layer), changes: 1, route: [field] }
    : undefined;

/** The items of `replacements`, with the files that they name read. */
export function replacementsIn(holder: Written, layer: Layer): Written[] {
  return mappingsIn(holder, 'replacements.*').flatMap((item) => {
    const [document] = documentsIn(layer.files.get(stringAt(item.data, 'path') ?? ''));
    if (!document) return [item];
    const list = withCanonicalFields({
      data: { replacements: document.data },
      locate: (path) => document.locate(path.slice(1)),
    });
    return mappingsIn(list, isMapping(document.data) ? 'replacements' : 'replacements.*');
  });
}

export function addReplacement(written: Written, subjects: Subject[], layer: Layer): void {
  const source = mappingAt(written.data, 'source');
  const from = ownField(written, 'sourceValue', layer) ?? sourceIn(subjects, source, stringAt(source, 'fieldPath'));
  if (!from) return;
  for (const { data: target, locate } of mappingsIn(written, 'targets.*')) {
    const fieldPaths = listAt(target, 'fieldPaths').map((fieldPath) => parseFieldPath(String(fieldPath)));
    const replacement: Replacement = {
      locate,
      from,
      reach: (route) => fieldPaths.map((fieldPath) => restBelow(fieldPath, route)).find(Boolean),
      result: (value, old) => placed(taken(value, mappingAt(source, 'options')), old, mappingAt(target, 'options')),
    };
    const isRejected = (subject: Subject) =>
      !subject.upstream && listAt(target, 'reject').some((selector) => selects(mappingAt(selector), subject));
    for (const subject of subjects.filter((each) => selects(mappingAt(target, 'select'), each) && !isRejected(each))) {
      subject.changes.push({ kind: 'copy', replacement, layer });
    }
  }
}

/** A PrefixTransformer whose `fieldSpecs` lead to images is a way to put a registry before all of them. */
export function addAffix(plugin: Written, subjects: Subject[], layer: Layer): void {
  if (!/^(?:Prefix|Suffix|PrefixSuffix)Transformer$/.test(String(plugin.data.kind))) return;
  const paths = listAt(plugin.data, 'fieldSpecs').map((spec) => stringAt(spec, 'path')?.replace(/^\/|\[\]/g, ''));
  for (const field of ['prefix', 'suffix']) {
    const from = ownField(plugin, field, layer);
    if (!from) continue;
    const replacement: Replacement = {
      locate: plugin.locate,
      from,
      reach: (route) => (paths.includes(route.filter((step) => typeof step === 'string').join('/')) ? [] : undefined),
      result: ({ pieces }, old) =>
        !old ? [] : field === 'prefix' ? [...pieces, ...old.pieces] : [...old.pieces, ...pieces],
    };
    for (const subject of subjects) subject.changes.push({ kind: 'copy', replacement, layer });
  }
}

/** `scope` holds what the variable can refer to; it is put in wherever `$(NAME)` stands in `subjects`. */
export function addVariable({ data, locate }: Written, scope: Subject[], subjects: Subject[], layer: Layer): void {
  const from = sourceIn(scope, mappingAt(data, 'objref'), stringAt(data, 'fieldref', 'fieldPath'));
  if (!from) return;
  const use = `$(${String(data.name)})`;
  const replacement: Replacement = {
    locate,
    from,
    reach: (_, versions) => (versions.some(({ value }) => value.includes(use)) ? [] : undefined),
    result: ({ pieces }, old) =>
      old?.value.includes(use)
        ? ranges(old.value, use).flatMap((range, index) => [...(index > 0 ? pieces : []), ...slice(old, ...range)])
        : [],
  };
  for (const subject of subjects) subject.changes.push({ kind: 'copy', replacement, layer });
}
