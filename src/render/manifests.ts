import { configuresTool } from '../images/kinds.ts';
import { below, type Locator, pinned } from '../model/place.ts';
import type { Slot } from '../model/record.ts';
import type { RenderContext, RenderedResource, Renderer, Rendering, Scanned } from '../model/render.ts';
import { showResource } from '../model/resource.ts';
import type { ManifestsSpec, Target } from '../model/target.ts';
import type { Tree } from '../model/tree.ts';
import { dirOf } from '../repo/paths.ts';
import { RenderError } from '../system/errors.ts';
import { fileLocator } from '../yaml/locate.ts';
import { documentRanges, parseAndKeep } from '../yaml/nodes.ts';
import { readingFile } from '../yaml/parse.ts';
import { type ReadResource, resourcesIn, resourcesOf } from '../yaml/resources.ts';
import { kustomizationIn } from './kustomize/file.ts';
import {
  deploysByAnsible,
  isDeployable,
  isTemplate,
  isYttTemplate,
  looksLikeManifest,
  looksLikePatch,
  mayHoldManifests,
} from './manifest-file.ts';
import { isRetiredRevision, ownerOf } from './owners.ts';
import { detached } from './scan.ts';
import { changedTagOf, literalSlot } from './slot.ts';

interface FileScan {
  scanned: Scanned[];
  failures: RenderError[];
  notes: string[];
}

const template = (file: string): FileScan => ({
  scanned: [],
  failures: [],
  notes: [`${file} is a template, and was not judged. Check what it renders to.`],
});

const ansibleNotes = (file: string, text: string): string[] =>
  deploysByAnsible(text)
    ? [`${file} has Ansible tasks with manifests, whose images were not judged. Check what they apply.`]
    : [];

function scanFile(tree: Tree, file: string, discovered: boolean, scanner: RenderContext): FileScan {
  const result: FileScan = { scanned: [], failures: [], notes: [] };
  const text = tree.text(file);
  if (discovered && !mayHoldManifests(text)) return { ...result, notes: ansibleNotes(file, text) };
  if (discovered && isYttTemplate(text) && looksLikeManifest(text)) return template(file);
  const isManifest = (resource: ReadResource) =>
    !configuresTool(resource) &&
    (scanner.skip(resource) || isDeployable(resource, resource.prefix.length > 0)) &&
    !(looksLikePatch(resource) && kustomizationIn(tree, dirOf(file)));
  const isDeployed = (resource: ReadResource) => !isRetiredRevision(resource) && (!discovered || isManifest(resource));

  for (const [document, range] of documentRanges(text).entries()) {
    try {
      const resources = readingFile(file, () => resourcesIn(text, range, document, scanner.skip, parseAndKeep)).filter(
        isDeployed,
      );
      for (const resource of resources) {
        // One is enough to show that the file deploys something.
        if (result.scanned.length > 0 && scanner.skip(resource)) continue;
        const scanned = scanner.search(resource);
        result.scanned.push(scanned.body ? scanned : { ...scanned, ...ownerOf(resource) });
      }
    } catch (error) {
      if (!(error instanceof RenderError)) throw error;
      if (discovered && !looksLikeManifest(text)) continue;
      if (discovered && isTemplate(text)) return template(file);
      result.failures.push(error);
    }
  }
  if (result.scanned.length === 0) result.notes.push(...ansibleNotes(file, text));
  return { ...result, scanned: detached(result.scanned) };
}

/** In a cluster's List, pods repeat the images of their owner. Only the first of each is kept. */
function withoutRepeats(scanned: Scanned[]): Scanned[] {
  const seen = new Set<string>();
  return scanned.map((resource) => {
    if (resource.images.length === 0 || resource.prefix.length === 0) return resource;
    const images = resource.images.filter(
      ({ container, image }) => !seen.has(`${showResource(resource)} ${container} ${image}`),
    );
    for (const { container, image } of images) seen.add(`${showResource(resource)} ${container} ${image}`);
    return { ...resource, images };
  });
}

async function slotsOf(resource: Scanned, locate: Locator, target: Target): Promise<Slot[]> {
  const slots: Slot[] = [];
  for (const found of resource.images) {
    slots.push({ ...literalSlot(target, resource, found, locate), changedTag: await changedTagOf(found, locate) });
  }
  return slots;
}

async function render(spec: ManifestsSpec, target: Target, context: RenderContext): Promise<Rendering> {
  const tree = spec.checkout ? await context.sources.checkout(spec.checkout) : context.tree;
  const resources: RenderedResource[] = [];
  const failures: RenderError[] = [];
  const notes: string[] = [];
  for (const { body, locate } of spec.generated ?? []) {
    for (const resource of resourcesOf(body).map(context.search)) {
      resources.push({ ...resource, locate, slots: await slotsOf(resource, locate, target) });
    }
  }
  for (const file of spec.files) {
    try {
      const scan = scanFile(tree, file, spec.discovered ?? false, context);
      failures.push(...scan.failures);
      notes.push(...scan.notes);
      for (const resource of withoutRepeats(scan.scanned)) {
        const inFile: Locator = below(fileLocator(tree, file, resource.document), resource.prefix);
        const locate = tree.foreign && target.at ? pinned(target.at, []) : inFile;
        resources.push({
          ...resource,
          locate,
          slots: resource.images.length > 0 ? await slotsOf(resource, locate, target) : [],
        });
      }
    } catch (error) {
      if (!(error instanceof RenderError)) throw error;
      // Git still lists a file that was deleted and not yet committed.
      if (!spec.discovered || tree.isFile(file)) failures.push(error);
    }
  }
  const placed = tree.foreign ? failures.map(({ message }) => new RenderError(message)) : failures;
  return { resources, outcomes: [], failures: placed, notes };
}

export const manifestsRenderer: Renderer<ManifestsSpec> = {
  inputs: ({ files, checkout }) =>
    checkout ? { reads: [], claims: [], remote: true } : { reads: files, claims: files },
  render,
};
