import { type Path, type Place, placeOf } from '../../model/place.ts';
import { isMapping, valueAt } from '../../model/resource.ts';
import { RenderError } from '../../system/errors.ts';
import { parseDocuments } from '../../yaml/parse.ts';
import { pathsMatching } from './fields.ts';
import { readInput } from './follow.ts';
import { allLayers, type Layer, pathFrom } from './layer.ts';
import { wording } from './wording.ts';

function pathToKey(node: unknown, key: string): Path | undefined {
  if (isMapping(node) && Object.hasOwn(node, key)) return [key];
  const children = Array.isArray(node) ? [...node.entries()] : isMapping(node) ? Object.entries(node) : [];
  for (const [step, child] of children) {
    const rest = pathToKey(child, key);
    if (rest) return [step, ...rest];
  }
  return undefined;
}

/** The field of a kustomization that the message is about, if it tells. */
function blamedField(stderr: string, { kustomization: { data }, files }: Layer): Path {
  const unknown = /unknown field \\*"([^"\\]+)/.exec(stderr)?.[1];
  if (unknown) return pathToKey(data, unknown) ?? [];

  const mistyped = /Go struct field \w*\.([\w.]+) of type/.exec(stderr)?.[1]?.split('.');
  if (mistyped) {
    const paths = [mistyped.join('.*.'), mistyped.join('.')].flatMap((pattern) => pathsMatching(data, pattern));
    return paths.find((path) => typeof valueAt(data, path) !== 'string') ?? paths[0] ?? [];
  }

  const patches = ['patches.*.path', 'patches.*.patch', 'patchesStrategicMerge.*', 'patchesJson6902.*.path'].flatMap(
    (pattern) => pathsMatching(data, pattern),
  );
  const unmatched = /no (?:resource matches strategic merge patch|matches for Id) \\*"?(\w+)\.[^/]*\/([^\s"]+)\./.exec(
    stderr,
  );
  const isUnmatched = (path: Path) => {
    const written = String(valueAt(data, path));
    const text = files.get(written)?.content.toString() ?? written;
    return unmatched?.slice(1).every((word) => text.includes(word));
  };
  return patches.find(isUnmatched) ?? (patches.length === 1 && /patch|operation/.test(stderr) ? patches[0]! : []);
}

/** Of those that the message names, the one that it names last: it goes from the root to the cause. */
function namedLast<T>(stderr: string, candidates: T[], nameOf: (candidate: T) => string): T | undefined {
  const positions = candidates.map((candidate) => stderr.lastIndexOf(nameOf(candidate)));
  return candidates[positions.indexOf(positions.reduce((last, position) => Math.max(last, position), 0))];
}

async function placeOfFailure(stderr: string, scratch: string, root: Layer): Promise<Place> {
  const layer = namedLast(stderr, allLayers(root), ({ dir }) => `path '${scratch}/${dir}'`) ?? root;
  const files = [...layer.resources, ...layer.files.values()].filter((part) => part.kind === 'file');
  const named = namedLast(stderr, files, (file) => pathFrom(layer, file));
  // Our parser places a syntax error better than Kustomize's, which counts lines from the document's start.
  const suspects = named
    ? [named]
    : /yaml: /.test(stderr)
      ? files.filter(({ content }) => typeof content === 'string')
      : [];
  for (const suspect of suspects) await readInput(suspect, parseDocuments);
  if (named) return placeOf(await named.locatorOf(0)([]));

  const plugin = layer.plugins.find(({ data }) => stderr.includes(`plugin ${String(data.kind)}.`));
  return placeOf(await (plugin ? plugin.locate([]) : layer.kustomization.locate(blamedField(stderr, layer))));
}

export const buildFailure = async (stderr: string, scratch: string, root: Layer): Promise<RenderError> =>
  new RenderError(wording(stderr, scratch, root), await placeOfFailure(stderr, scratch, root));
