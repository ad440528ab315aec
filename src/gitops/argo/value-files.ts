import path from 'node:path';
import type { ValuesLayer } from '../../model/target.ts';
import { inside, isWithin } from '../../repo/paths.ts';
import { fileLocator } from '../../yaml/locate.ts';
import { decodeText } from '../../yaml/text.ts';
import { embeddedMapping, uneditable } from '../data.ts';
import type { Field } from '../field.ts';
import { fixedPart } from '../listing.ts';
import { type Origin, pathIn } from '../origin.ts';
import { withStandIns } from '../stand-ins.ts';
import { openRevision } from './repository.ts';
import { expand, type Folder, type Source } from './source.ts';

type Place = Origin & { file: string };

const GLOB = /[*?[]/;
/** helm-secrets' `secrets://FILE`, and `secrets+age-import://KEY?FILE` and the like. */
const SOPS_SCHEME = /^secrets(?::\/\/|\+[\w-]+:\/\/[^?]*\?)/;

const isUrl = (entry: Field): boolean => /^https?:\/\//.test(entry.text() ?? '');

async function inSibling(ref: string, file: string, entry: Field, { siblings, surroundings }: Source): Promise<Place> {
  const sibling = siblings.find((item) => item.get('ref').text() === ref);
  if (!sibling) throw entry.fault(`starts with $${ref}, but no source has "ref: ${ref}"`);
  // The folder is evidence enough, since the file may be optional or just deleted.
  const evidence = [fixedPart(file), path.posix.dirname(file)].filter((step) => step !== '.');
  const origin = await openRevision(sibling.get('repoURL'), sibling.get('targetRevision'), evidence, surroundings);
  return { ...origin, file: pathIn(origin, file, entry) };
}

/** Where a path in a source's Helm settings leads; undefined for one inside a remote chart. */
export async function fileOf(entry: Field, source: Source, folder?: Folder): Promise<Place | undefined> {
  const written = expand(entry.text() ?? '', source).replace(SOPS_SCHEME, '');
  const [, ref, rest = ''] = /^\$([\w-]+)\/(.*)$/.exec(written) ?? [];
  if (ref !== undefined) return inSibling(ref, rest, entry, source);
  if (!folder) return undefined;
  const file = written.startsWith('/') ? pathIn(folder, written, entry) : inside(folder.dir, written);
  if (file === undefined || !isWithin(file, folder.root)) throw entry.fault(`leads out of its repository: ${written}`);
  return { ...folder, file };
}

async function downloaded(entry: Field, { surroundings }: Source): Promise<ValuesLayer> {
  const data = embeddedMapping(decodeText(await surroundings.sources.file(entry.required())), entry);
  return { data, at: async () => uneditable(await entry.at([])) };
}

function fileLayer(entry: Field, { tree, file, checkout }: Place, optional: boolean): ValuesLayer {
  if (!SOPS_SCHEME.test(entry.text() ?? '') || !tree.isFile(file)) return { file, checkout, optional };
  const { values } = withStandIns(embeddedMapping(tree.text(file), entry));
  return { data: values, at: tree.foreign ? () => entry.at([]) : fileLocator(tree, file), secret: true };
}

async function matching(entry: Field, { tree, file: pattern }: Place, optional: boolean): Promise<string[]> {
  const { minimatch } = await import('minimatch');
  const files = tree.filesBelow(fixedPart(pattern)).filter((file) => minimatch(file, pattern, { dot: true }));
  if (files.length === 0 && !optional) throw entry.fault(`matches no file: ${pattern}`);
  return files;
}

/** The layers of `helm.valueFiles`. */
export async function valueFiles(source: Source, folder?: Folder): Promise<ValuesLayer[]> {
  const helm = source.field.get('helm');
  const entries = helm
    .get('valueFiles')
    .list()
    .filter((entry) => entry.text());
  const optional = helm.get('ignoreMissingValueFiles').flag();
  const places = await Promise.all(
    entries.map(async (entry) => (isUrl(entry) ? undefined : fileOf(entry, source, folder))),
  );
  const taken = new Set(places.map((place) => place?.file));
  const layers: ValuesLayer[] = [];

  for (const [index, entry] of entries.entries()) {
    const place = places[index];
    if (isUrl(entry)) layers.push(await downloaded(entry, source));
    else if (!place) layers.push({ chartFile: path.posix.normalize(expand(entry.text() ?? '', source)), optional });
    else if (!GLOB.test(place.file)) layers.push(fileLayer(entry, place, optional));
    else {
      // A file counts once: where it is named, or else at its first glob.
      const files = (await matching(entry, place, optional)).filter((file) => !taken.has(file));
      layers.push(...files.map((file) => fileLayer(entry, { ...place, file }, optional)));
      for (const file of files) taken.add(file);
    }
  }
  return layers;
}
