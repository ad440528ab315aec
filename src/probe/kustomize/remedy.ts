import { joinName, parseName, splitName } from '../../images/name.ts';
import type { Edit, Locator, Spot } from '../../model/place.ts';
import type { Remedy, Slot } from '../../model/record.ts';
import { stringAt } from '../../model/resource.ts';
import { repositoryOf } from '../../overrides/names.ts';
import { literalSlot } from '../../render/slot.ts';
import { canBeNamed, type ImageEntry, isReached } from './entry.ts';
import type { History } from './history.ts';
import { spotOf } from './locate.ts';
import type { Built, Traced } from './traced.ts';
import { slice } from './version.ts';

type Fields = Record<string, string>;

const showFields = (fields: Fields): string =>
  Object.entries(fields)
    .map(([field, value]) => `${field}: ${value}`)
    .join(' and ');

/** The fields of an entry that turn `image` into `wanted`. */
function fieldsFor(image: string, wanted: string): Fields {
  const [from, to] = [splitName(image), splitName(wanted)];
  const sameVersion = from.tag === to.tag && from.digest === to.digest;
  return {
    ...(from.repository !== to.repository && { newName: to.repository }),
    ...(!sameVersion && to.tag !== undefined && { newTag: to.tag }),
    ...(!sameVersion && to.digest !== undefined && { digest: to.digest }),
  };
}

/** Argo CD writes a whole entry as one string, in which only text can be replaced. */
function fieldEdit({ address }: Spot, field: string, old: string | undefined, value: string): Edit | undefined {
  if (!address) return undefined;
  if (String(address.path.at(-1)).toLowerCase() === field.toLowerCase()) return { ...address, action: 'set', value };
  return old === undefined ? undefined : { ...address, action: 'replace', from: old, to: value };
}

export async function changeEntry(entry: ImageEntry, fields: Fields): Promise<Remedy> {
  const changed = Object.entries(fields).filter(([field, value]) => stringAt(entry.data, field) !== value);
  const edits = await Promise.all(
    changed.map(async ([field, value]) =>
      fieldEdit(await entry.locate([field]), field, stringAt(entry.data, field), value),
    ),
  );
  const { file } = await entry.record.locate();
  const change = changed.length > 0 ? showFields(Object.fromEntries(changed)) : 'newName';
  return {
    advice: `In ${file}, set ${change} in the images entry for ${entry.name}.`,
    edits: edits.every((edit) => edit !== undefined) ? edits : [],
  };
}

function addEntry({ address, file }: Spot, name: string, fields: Fields): Remedy {
  const known = Object.keys(fields).length > 0;
  return {
    advice: `In ${file}, add an images entry with name: ${name} and ${known ? showFields(fields) : 'a newName'}.`,
    edits:
      known && address?.path.at(-1) === 'images' ? [{ ...address, action: 'append', value: { name, ...fields } }] : [],
  };
}

/** A name that replacements put together is changed as one that is spread over fields. */
function changePiece(
  wanted: string | undefined,
  { found, part }: Traced,
  { final }: History,
  plain: Slot,
): Promise<Remedy> {
  const pieces = slice(final, part.offset, part.offset + part.text.length);
  const parts = pieces.map(({ text }, index) => ({ text, path: [index], offset: 0 }));
  const locate: Locator = ([index]) => spotOf(pieces[Number(index)]!);
  return literalSlot(plain.target, plain.resource, { ...found, parts }, locate).remedy(wanted);
}

/** Changes the line that gives the name today. */
function atItsSource(wanted: string | undefined, traced: Traced, history: History, plain: Slot): Promise<Remedy> {
  const { by } = history.line.at(-1)!;
  const { image, parts } = traced.found;
  if (by.kind === 'write' || parts.length > 1) return plain.remedy(wanted);
  return by.kind === 'copy'
    ? changePiece(wanted, traced, history, plain)
    : changeEntry(by.entry, fieldsFor(image, wanted ?? image));
}

/**
 * An overlay that moves images by entries gets one more, since others may share its bases. Otherwise the name is changed
 * where it is written, if that can be done.
 */
export async function remedyFor(
  wanted: string | undefined,
  traced: Traced,
  history: History,
  plain: Slot,
  { walk: { root, entries }, images }: Built,
): Promise<Remedy> {
  const { image } = traced.found;
  const { upstream } = traced;
  if (upstream && plain.changedTag !== undefined && wanted !== undefined) {
    return upstream.remedy(joinName({ ...splitName(wanted), repository: splitName(upstream.image).repository }));
  }
  const name = splitName(image).repository;
  const { by } = history.line.at(-1)!;
  const direct = await atItsSource(wanted, traced, history, plain);
  const entryCanApply = isReached(history.route) && parseName(image).valid && canBeNamed(image);
  const rootHasLastWord = by.layer === root && by.kind !== 'write';
  if (!entryCanApply || rootHasLastWord || !root.kustomization.newEntries) return direct;

  const fields = fieldsFor(image, wanted ?? image);
  const own = [...entries.values()].filter(({ layer }) => layer === root);
  const isMeantForIt = (entry: ImageEntry) =>
    repositoryOf(entry.name) === repositoryOf(image) ||
    history.line.some(({ value }) => entry.matches(value)) ||
    (fields.newName !== undefined && stringAt(entry.data, 'newName') === fields.newName);
  const misspelt = own.find((entry) => entry.name !== name && isMeantForIt(entry));
  const isUsed = images.some((other) =>
    other.history?.line.some((moment) => moment.by.kind === 'image' && moment.by.entry === misspelt),
  );
  if (misspelt && !isUsed) return changeEntry(misspelt, { name, ...fields });

  const written = (await spotOf(history.final.pieces[0]!)).address !== undefined;
  const editable = wanted === undefined ? written || upstream !== undefined : direct.edits.length > 0;
  if (editable && (own.length === 0 || upstream)) return direct;
  return addEntry(await root.kustomization.newEntries([]), name, fields);
}
