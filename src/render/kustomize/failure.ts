import { parseAllDocuments } from 'yaml';
import { type Path, type Place, placeOf, type Spot } from '../../model/place.ts';
import type { Remedy } from '../../model/record.ts';
import { isMapping, stringAt, valueAt } from '../../model/resource.ts';
import { isPattern } from '../../probe/kustomize/pattern.ts';
import { nameOf } from '../../repo/paths.ts';
import { RenderError } from '../../system/errors.ts';
import { placeAt } from '../../yaml/locate.ts';
import { parseDocuments } from '../../yaml/parse.ts';
import { pathsMatching } from './fields.ts';
import { readInput } from './follow.ts';
import { allInputs, allLayers, type InputFile, type Layer, pathFrom } from './layer.ts';
import { kustomizationReferences } from './references.ts';
import { wording } from './wording.ts';

/** Finds the field of a kustomization that a kind of message is about. */
type Clue = (stderr: string, layer: Layer) => Path | undefined;

const RESTRICTED = 'security; file';
const PATCHES = ['patches.*.path', 'patches.*.patch', 'patchesStrategicMerge.*', 'patchesJson6902.*.path'];

function pathToKey(node: unknown, key: string): Path | undefined {
  if (isMapping(node) && Object.hasOwn(node, key)) return [key];
  const children = Array.isArray(node) ? [...node.entries()] : isMapping(node) ? Object.entries(node) : [];
  for (const [step, child] of children) {
    const rest = pathToKey(child, key);
    if (rest) return [step, ...rest];
  }
  return undefined;
}

const unknownField: Clue = (stderr, { kustomization }) => {
  const field = /unknown field \\*"([^"\\]+)/.exec(stderr)?.[1];
  return field === undefined ? undefined : pathToKey(kustomization.data, field);
};

const mistypedField: Clue = (stderr, { kustomization: { data } }) => {
  const steps = /Go struct field \w*\.([\w.]+) of type/.exec(stderr)?.[1]?.split('.') ?? [];
  const paths = [steps.join('.*.'), steps.join('.')].flatMap((pattern) => pathsMatching(data, pattern));
  return paths.find((path) => typeof valueAt(data, path) !== 'string') ?? paths[0];
};

const restrictedFile: Clue = (stderr, { staged }) =>
  stderr.includes(RESTRICTED)
    ? kustomizationReferences(staged).find(
        ({ location }) => location.startsWith('./../') && stderr.includes(`/${nameOf(location)}' is not in`),
      )?.path
    : undefined;

const failedPatch: Clue = (stderr, { kustomization: { data }, files }) => {
  const patches = PATCHES.flatMap((pattern) => pathsMatching(data, pattern));
  const words =
    /no matches for Id (\w+)\.[^/]*\/(\S+)\./.exec(stderr)?.slice(1) ??
    /(?:missing key|missing path|testing value):? \\*"?(\/[^\s"\\:]*)/.exec(stderr)?.slice(1);
  const named = patches.find((path) => {
    const written = String(valueAt(data, path));
    return words?.every((word) => (files.get(written)?.content.toString() ?? written).includes(word));
  });
  return named ?? (patches.length === 1 && /patch|operation/.test(stderr) ? patches[0] : undefined);
};

const CLUES = [unknownField, mistypedField, restrictedFile, failedPatch];

/** A crash tells nothing of where it happened. */
async function brokenPattern(stderr: string, root: Layer): Promise<Place | undefined> {
  if (!stderr.includes('regexp.')) return undefined;
  for (const { data, locate } of allLayers(root).map(({ kustomization }) => kustomization)) {
    const path = pathsMatching(data, 'images.*.name').find((name) => !isPattern(stringAt(data, ...name) ?? ''));
    if (path) return locate(path);
  }
  return undefined;
}

/** Kustomize finds a repeated key only as it prints the output, and then no longer knows the file. */
function repeatedKey(stderr: string, root: Layer): Place | undefined {
  const key = /mapping key \\*"([^"\\]*)\\*" already defined/.exec(stderr)?.[1];
  if (key === undefined) return undefined;
  for (const input of allInputs(root)) {
    if (input.kind !== 'file' || input.file === undefined || typeof input.content !== 'string') continue;
    const text = input.content;
    const errors = text.includes(key) ? parseAllDocuments(text).flatMap((document) => document.errors) : [];
    const repeated = errors.find(({ code }) => code === 'DUPLICATE_KEY');
    if (repeated) return placeAt(input.file, text, repeated.pos[0]);
  }
  return undefined;
}

/** Of those that the message names, the one that it names last: it goes from the root to the cause. */
function namedLast<T>(stderr: string, candidates: T[], mentionOf: (candidate: T) => string): T | undefined {
  const positions = candidates.map((candidate) => stderr.lastIndexOf(mentionOf(candidate)));
  return candidates[positions.indexOf(positions.reduce((last, position) => Math.max(last, position), 0))];
}

/** Throws if the file is not YAML: our parser places that better than Kustomize's, which counts from the document. */
async function brokenFile(stderr: string, layer: Layer): Promise<Place | undefined> {
  if (stderr.includes(RESTRICTED)) return undefined;
  const files = [...layer.resources, ...layer.files.values()].filter(
    (part): part is InputFile => part.kind === 'file' && typeof part.content === 'string',
  );
  const named = namedLast(stderr, files, (file) => pathFrom(layer, file));
  for (const suspect of named ? [named] : stderr.includes('yaml: ') ? files : [])
    await readInput(suspect, parseDocuments);
  return named?.locatorOf(0)([]);
}

async function placeOfFailure(stderr: string, scratch: string, root: Layer): Promise<Place> {
  const layer = namedLast(stderr, allLayers(root), ({ dir }) => `path '${scratch}/${dir}'`) ?? root;
  const field = CLUES.map((clue) => clue(stderr, layer)).find(Boolean);
  const plugin = layer.plugins.find(({ data }) => stderr.includes(`plugin ${String(data.kind)}.`));
  return (
    (await brokenFile(stderr, layer)) ??
    repeatedKey(stderr, root) ??
    (await brokenPattern(stderr, root)) ??
    (await (plugin ? plugin.locate([]) : layer.kustomization.locate(field ?? [])))
  );
}

/** Kustomize stops at the first tag that is not text, so all of them get their quotes at once. */
async function quotedTags(root: Layer): Promise<Remedy | undefined> {
  const spots = await Promise.all(
    allLayers(root).flatMap(({ kustomization: { data, locate } }) =>
      pathsMatching(data, 'images.*.newTag').map((path) => locate(path)),
    ),
  );
  const edits = spots.flatMap(({ address, written }) =>
    address && written ? [{ ...address, action: 'set' as const, value: written }] : [],
  );
  return edits.length > 0 ? { advice: 'Put each newTag that YAML does not read as text in quotes.', edits } : undefined;
}

export async function buildFailure(stderr: string, scratch: string, root: Layer): Promise<RenderError> {
  const spot: Partial<Spot> & Place = await placeOfFailure(stderr, scratch, root);
  const hint =
    spot.written !== undefined && stderr.includes('of type string') ? `. Write it as "${spot.written}".` : '';
  const remedy = stderr.includes('newTag of type string') ? await quotedTags(root) : undefined;
  return new RenderError(wording(stderr, scratch, root) + hint, placeOf(spot), remedy);
}
