import { splitName } from '../../images/name.ts';
import { below, type Path } from '../../model/place.ts';
import type { Entry } from '../../model/record.ts';
import { isMapping, stringAt } from '../../model/resource.ts';
import type { Written } from '../../render/kustomize/fields.ts';
import type { Layer } from '../../render/kustomize/layer.ts';
import { testOf } from './pattern.ts';
import type { Route } from './route.ts';
import { type Piece, preceded, slice, type Version, versionOf, wholeOf } from './version.ts';

const TAG_AND_DIGEST = String.raw`(:[\w.{}-]*)?(@sha256:[\w.{}-]*)?`;

/** An item of `images`, or the `imageTag` of an ImageTagTransformer. */
export interface ImageEntry extends Written {
  layer: Layer;
  name: string;
  matches(image: string): boolean;
  record: Entry;
}

export function imageEntry(written: Written, layer: Layer): ImageEntry {
  const field = (key: string, before = '') => {
    const text = stringAt(written.data, key);
    return text ? before + text : '';
  };
  const name = field('name');
  const version = field('newTag', ':') + field('digest', '@') || field('tagSuffix', ':*');
  const value = (field('newName') || (version && name)) + version;
  return {
    ...written,
    layer,
    name,
    matches: nameTest(name),
    record: { source: 'kustomize', key: name || 'without a name', value, locate: () => written.locate(['name']) },
  };
}

const nameTest = (name: string) => testOf('^', name, `${TAG_AND_DIGEST}$`);

/** Whether an entry for the image's own repository would apply to it. */
export const canBeNamed = (image: string): boolean => nameTest(splitName(image).repository)(image);

/** The paths to the fields of `node` that are meant for an image, and that the entry matches. */
export function fieldsMatching(entry: ImageEntry, node: unknown, path: Path = []): Path[] {
  if (typeof node === 'string')
    return /image|repository|reference/i.test(String(path.at(-1))) && entry.matches(node) ? [path] : [];
  const children = Array.isArray(node) ? [...node.entries()] : isMapping(node) ? Object.entries(node) : [];
  return children.flatMap(([step, child]) => fieldsMatching(entry, child, [...path, step]));
}

/** The fields that entries reach without `configurations`. */
export function isReached(route: Route): boolean {
  const shape = route.map((step) => (typeof step === 'string' ? step : '*')).join('.');
  return /(^|\.)(containers|initContainers)\.\*\.image$|^spec\.(template\.spec\.)?volumes\.\*\.image\.reference$/.test(
    shape,
  );
}

/** Kustomize's own split, which knows no placeholders: the tag starts at the first colon after the first slash. */
function partsOf(version: Version): Record<'name' | 'tag' | 'digest', Piece[]> {
  const { value } = version;
  const from = Math.max(value.indexOf('/'), 0);
  const digest = value.includes('@', from) ? value.indexOf('@', from) : value.length;
  const tag = value.includes(':', from) ? Math.min(value.indexOf(':', from), digest) : digest;
  const part = (start: number, end: number) => (end - start > 1 ? slice(version, start, end) : []);
  return { name: slice(version, 0, tag), tag: part(tag, digest), digest: part(digest, value.length) };
}

/** What the entry could make of a name that it matches, the likelier first. */
export function resultsOf(entry: ImageEntry, version: Version): Piece[][] {
  const field = (key: string): Piece[] => {
    const text = stringAt(entry.data, key);
    return text ? [wholeOf({ text, locate: below(entry.locate, [key]), entry })] : [];
  };
  const old = partsOf(version);
  const name = field('newName').length > 0 ? field('newName') : old.name;
  const given = [...preceded(':', field('newTag')), ...preceded('@', field('digest'))];
  if (given.length > 0) return [[...name, ...given]];

  const suffix = field('tagSuffix');
  if (suffix.length === 0) return [[...name, ...old.tag, ...old.digest]];
  // Some versions of Kustomize add the suffix twice to some fields.
  const once = [...name, ...(old.tag.length > 0 ? [...old.tag, ...suffix] : preceded(':', suffix))];
  return [once, [...once, ...suffix]];
}

/** What the entry would make of a name, if it matched. */
export function resultOn(entry: ImageEntry, image: string): string {
  const given = versionOf([wholeOf({ text: image, locate: entry.locate })], 0);
  return versionOf(resultsOf(entry, given)[0]!, 0).value;
}
