import path from 'node:path';
import { below, type Locator, type Path } from '../../model/place.ts';
import { listAt, type Mapping, mappingAt, stringAt } from '../../model/resource.ts';
import type { KustomizeEdits, KustomizeSpec } from '../../model/target.ts';
import { RenderError } from '../../system/errors.ts';
import { canonical, mappingsIn, withValue } from './fields.ts';
import { type Kustomization, readKustomization } from './kustomization.ts';
import { type Site, standingIn } from './mount.ts';

/** The value by which an edited `images` entry keeps the field of the entry that it replaces. */
const KEEP = '*';

/** Puts `value` at `to`, and from then on finds it where the edit is written. */
function overwritten(before: Kustomization, to: Path, value: unknown, at: Locator, from: Path): Kustomization {
  return {
    ...before,
    data: withValue(before.data, to, value),
    locate: (asked, within) =>
      to.every((step, depth) => asked[depth] === step)
        ? at([...from, ...asked.slice(to.length)], within)
        : before.locate(asked, within),
  };
}

function appended(before: Kustomization, field: string, value: unknown, at: Locator, index: number): Kustomization {
  const list = listAt(before.data, field);
  const longer = { ...before, data: { ...before.data, [field]: [...list, undefined] } };
  return overwritten(longer, [field, list.length], value, at, [field, index]);
}

function withImage(before: Kustomization, image: Mapping, index: number, edits: KustomizeEdits): Kustomization {
  const given = Object.fromEntries(Object.entries(image).filter(([, value]) => value && value !== KEEP));
  const place = listAt(before.data, 'images').findIndex((entry) => stringAt(entry, 'name') === image.name);
  if (place === -1) return appended(before, 'images', given, edits.at, index);

  const old = mappingAt(before.data, 'images', place);
  return Object.entries(old)
    .filter(([field]) => !(field in given) && (edits.sameName !== 'replace' || image[field] === KEEP))
    .reduce(
      (edited, [field, value]) =>
        overwritten(edited, ['images', place, field], value, before.locate, ['images', place, field]),
      overwritten(before, ['images', place], given, edits.at, ['images', index]),
    );
}

/** Argo CD runs `kustomize edit set image`, which sorts the entries, so one may come before the rename that it needs. */
function sortedByName(before: Kustomization): Kustomization {
  return [...listAt(before.data, 'images').entries()]
    .toSorted(([, a], [, b]) =>
      Buffer.compare(Buffer.from(stringAt(a, 'name') ?? ''), Buffer.from(stringAt(b, 'name') ?? '')),
    )
    .reduce(
      (sorted, [from, entry], to) => overwritten(sorted, ['images', to], entry, before.locate, ['images', from]),
      before,
    );
}

/** Flux and Argo CD write their options into the kustomization itself; they do not lay another over it. */
export function withEdits(kustomization: Kustomization, edits: KustomizeEdits): Kustomization {
  let edited = kustomization;
  edits.images?.forEach((image, index) => (edited = withImage(edited, image, index, edits)));
  if (edits.sameName === 'replace' && edits.images?.length) edited = sortedByName(edited);
  for (const field of ['patches', 'components'] as const) {
    edits[field]?.forEach((item, index) => {
      if (!listAt(edited.data, field).includes(item))
        edited = appended(edited, field, canonical(item), edits.at, index);
    });
  }
  for (const field of ['namespace', 'namePrefix', 'nameSuffix'] as const) {
    if (edits[field]) edited = overwritten(edited, [field], edits[field], edits.at, [field]);
  }
  const inFile = listAt(kustomization.data, 'images');
  const changed = listAt(edited.data, 'images').filter((entry) => !inFile.includes(entry));
  const erased = mappingsIn(kustomization, 'images.*').filter(
    ({ data }) =>
      data.newName && changed.some((entry) => stringAt(entry, 'name') === data.name && !stringAt(entry, 'newName')),
  );
  edited = { ...edited, edited: changed, erased };
  // Argo CD, which replaces entries, writes them as strings of its own form.
  const takesEntries = edits.sameName !== 'replace' && (kustomization.file === undefined || edits.images?.length);
  return takesEntries ? { ...edited, newEntries: below(edits.at, ['images']) } : edited;
}

/** `declared` leads to whatever asks for the target. */
export function rootKustomization(spec: KustomizeSpec, site: Site, declared: Locator): Kustomization {
  const resources = spec.resources?.map((resource) => `./${path.posix.relative(site.dir, resource)}`);
  const kustomization = resources ? { data: { resources }, locate: standingIn(declared) } : readKustomization(site);
  if (!kustomization) throw new RenderError(`${site.dir} has no kustomization.yaml`);
  return spec.edits ? withEdits(kustomization, spec.edits) : kustomization;
}
