import path from 'node:path';
import type { ValuesLayer } from '../../model/target.ts';
import { inside, isWithin } from '../../repo/paths.ts';
import { decodeText } from '../../yaml/text.ts';
import { embeddedMapping, uneditable } from '../data.ts';
import type { Field } from '../field.ts';
import { fixedPart } from '../listing.ts';
import { type Origin, pathIn } from '../origin.ts';
import { openRevision } from './repository.ts';
import { expand, type Folder, type Source } from './source.ts';

const GLOB = /[*?[]/;

/** Where a path in a source's Helm settings leads; undefined for one inside a remote chart. */
export async function fileOf(
  entry: Field,
  source: Source,
  folder?: Folder,
): Promise<(Origin & { file: string }) | undefined> {
  const written = expand(entry.text() ?? '', source);
  const [, ref, rest = ''] = /^\$([\w-]+)\/(.*)$/.exec(written) ?? [];
  if (ref !== undefined) {
    const sibling = source.siblings.find((item) => item.get('ref').text() === ref);
    if (!sibling) throw entry.fault(`starts with $${ref}, but no source has "ref: ${ref}"`);
    // The folder is evidence enough, since the file may be optional or just deleted.
    const evidence = [fixedPart(rest), path.posix.dirname(rest)].filter((step) => step !== '.');
    const origin = await openRevision(
      sibling.get('repoURL'),
      sibling.get('targetRevision'),
      evidence,
      source.surroundings,
    );
    return { ...origin, file: pathIn(origin, rest, entry) };
  }
  if (!folder) return undefined;
  const file = written.startsWith('/') ? pathIn(folder, written, entry) : inside(folder.dir, written);
  if (file === undefined || !isWithin(file, folder.root)) throw entry.fault(`leads out of its repository: ${written}`);
  return { ...folder, file };
}

async function downloaded(entry: Field, { surroundings }: Source): Promise<ValuesLayer> {
  const data = embeddedMapping(decodeText(await surroundings.sources.file(entry.required())), entry);
  return { data, at: async () => uneditable(await entry.at([])) };
}

async function matching(pattern: string, { tree }: Origin): Promise<string[]> {
  const { minimatch } = await import('minimatch');
  return tree.filesBelow(fixedPart(pattern)).filter((file) => minimatch(file, pattern, { dot: true }));
}

/** The layers of `helm.valueFiles`. */
export async function valueFiles(source: Source, folder?: Folder): Promise<ValuesLayer[]> {
  const entries = source.field
    .get('helm', 'valueFiles')
    .list()
    .filter((entry) => entry.text());
  const optional = source.field.get('helm', 'ignoreMissingValueFiles').flag();
  const isUrl = (entry: Field) => /^https?:\/\//.test(entry.text() ?? '');
  const places = await Promise.all(
    entries.map(async (entry) => (isUrl(entry) ? undefined : fileOf(entry, source, folder))),
  );
  const taken = new Set(places.map((place) => place?.file));
  const layers: ValuesLayer[] = [];

  for (const [index, entry] of entries.entries()) {
    const place = places[index];
    if (isUrl(entry)) layers.push(await downloaded(entry, source));
    else if (!place) layers.push({ chartFile: path.posix.normalize(expand(entry.text() ?? '', source)), optional });
    else if (!GLOB.test(place.file)) layers.push({ file: place.file, checkout: place.checkout, optional });
    else {
      const files = await matching(place.file, place);
      if (files.length === 0 && !optional) throw entry.fault(`matches no file: ${place.file}`);
      // A file counts once: where it is named, or else at its first glob.
      layers.push(...files.filter((file) => !taken.has(file)).map((file) => ({ file, checkout: place.checkout })));
      for (const file of files) taken.add(file);
    }
  }
  return layers;
}
