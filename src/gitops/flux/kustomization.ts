import type { Surroundings } from '../../model/gitops.ts';
import type { Claimed } from '../../model/resource.ts';
import type { Declaration, KustomizeEdits, KustomizeSpec } from '../../model/target.ts';
import type { Tree } from '../../model/tree.ts';
import { memoryTree } from '../../repo/trees.ts';
import { componentsIn } from '../components.ts';
import { fluxDestination } from '../destination.ts';
import { Field } from '../field.ts';
import { folderIn, pathIn } from '../origin.ts';
import { headingOf } from '../unknown.ts';
import { copiesOf } from './artifact.ts';
import { editsIn } from './edits.ts';
import { generatedResources } from './folder.ts';
import { keptBy } from './ignore.ts';
import { openSource, type Reference, referenceIn } from './source.ts';
import { variablesOf } from './variables.ts';

/** The folder to build, and the tree in which its paths lie. */
interface Folder extends Pick<KustomizeSpec, 'dir' | 'checkout' | 'resources' | 'copies'> {
  tree: Tree;
}

async function inSource(reference: Reference, path: Field, surroundings: Surroundings): Promise<Folder> {
  const source = await openSource(reference, [path.settled() ?? '.'], surroundings);
  const { tree, checkout } = source;
  const dir = folderIn(source, path);
  const isKept = keptBy(source);
  const resources = generatedResources(tree, dir, (file) => file !== surroundings.policy.file && isKept(file));
  return { tree, checkout, dir, resources };
}

async function inArtifact(reference: Reference, path: Field, surroundings: Surroundings): Promise<Folder> {
  const { artifactFiles } = await import('./artifact-files.ts');
  const { files, checkout } = await artifactFiles(await copiesOf(reference, surroundings), surroundings);
  // Only the names matter here.
  const tree = memoryTree(new Map([...files.keys()].map((file) => [file, Buffer.alloc(0)])));
  const dir = pathIn({ tree, root: '.' }, path.settled() ?? '.', path);
  if (!tree.isDir(dir)) throw path.fault(`names the folder ${dir}, which its artifact does not have`);
  const copies = [...files].map(([to, from]) => ({ from, to }));
  return { tree, checkout, dir, copies, resources: generatedResources(tree, dir, () => true) };
}

export async function declareKustomization(object: Claimed, surroundings: Surroundings): Promise<Declaration[]> {
  const field = Field.of(object).get('spec');
  const reference = referenceIn(field.get('sourceRef'), object);
  const open = reference.kind === 'ExternalArtifact' ? inArtifact : inSource;
  const { tree, ...folder } = await open(reference, field.get('path'), surroundings);

  const edits: KustomizeEdits = {
    ...editsIn(field),
    components: componentsIn(field, tree, folder.dir),
    namespace: field.get('targetNamespace').text(),
    namePrefix: field.get('namePrefix').text(),
    nameSuffix: field.get('nameSuffix').text(),
  };
  const spec: KustomizeSpec = { kind: 'kustomize', ...folder, edits, unrestricted: true };
  return [{ ...headingOf(object), ...variablesOf(object, surroundings), spec, destination: fluxDestination(object) }];
}
