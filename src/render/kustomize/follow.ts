import { below, type Locator, placeOf } from '../../model/place.ts';
import type { RenderContext } from '../../model/render.ts';
import { inside } from '../../repo/paths.ts';
import { RenderError } from '../../system/errors.ts';
import { hashOf } from '../../system/hash.ts';
import { readingFile } from '../../yaml/parse.ts';
import { decodeText } from '../../yaml/text.ts';
import { kustomizationFiles } from './kustomization.ts';
import type { InputFile } from './layer.ts';
import { fileIn, folderIn, locatorIn, mountOf, type Site, siteAt, stagedPath, standingIn } from './mount.ts';
import { mayBeFolder, type Reference } from './references.ts';
import { isHttp, isRemote, parseRemoteBase, remoteKinds } from './remote.ts';

/** Puts an error that has no place of its own on the line that `at` leads to. */
export async function blaming<T>(at: Locator, attempt: () => T | Promise<T>): Promise<T> {
  try {
    return await attempt();
  } catch (error) {
    if (!(error instanceof RenderError) || error.place) throw error;
    throw new RenderError(error.message, placeOf(await at([])));
  }
}

/** An error in a foreign tree has no line that the user could edit. */
export async function within<T>({ mount }: Site, attempt: () => T | Promise<T>): Promise<T> {
  try {
    return await attempt();
  } catch (error) {
    if (!(error instanceof RenderError) || !mount.standIn) throw error;
    throw new RenderError(error.message, placeOf(await mount.standIn([])));
  }
}

/** Reads an input's YAML, and places a syntax error in its file or on the reference to it. */
export async function readInput<T>(input: InputFile, read: (text: string) => T): Promise<T> {
  try {
    return readingFile(input.name, () => read(input.content.toString()));
  } catch (error) {
    if (!(error instanceof RenderError) || input.file !== undefined) throw error;
    throw new RenderError(error.message, placeOf(await input.locatorOf(0)([])));
  }
}

/** Where to stage what has no path of its own, so that the load restrictor lets the kustomization read it. */
export const stagedBeside = ({ mount, dir }: Site, identity: unknown): string =>
  `${stagedPath(mount, dir)}/.imagegate-${hashOf(identity).slice(0, 12)}.yaml`;

function localFile(site: Site, path: string, file: string, { role }: Reference): InputFile {
  const { mount } = site;
  return {
    kind: 'file',
    staged: stagedPath(mount, path),
    name: file,
    content: role === 'data' ? mount.tree.bytes(file) : mount.tree.text(file),
    locatorOf: (document) => locatorIn(mount, file, document),
    file: mount.tree.foreign ? undefined : file,
  };
}

async function remoteFile(site: Site, { location, role }: Reference, at: Locator, context: RenderContext) {
  const bytes = await context.sources.file(location);
  const content = role === 'data' ? bytes : decodeText(bytes);
  const staged = stagedBeside(site, location);
  return { kind: 'file', staged, name: location, content, locatorOf: () => standingIn(at) } satisfies InputFile;
}

async function remoteBase(location: string, at: Locator, context: RenderContext): Promise<Site> {
  const { url, ref, dir } = parseRemoteBase(location);
  const checkout = { url, ref };
  const site = siteAt(mountOf(await context.sources.checkout(checkout), checkout, at), dir);
  if (kustomizationFiles(site).length === 0) throw new RenderError(`${location} has no kustomization.yaml`);
  return site;
}

async function remote(site: Site, reference: Reference, at: Locator, context: RenderContext) {
  const [first, second] = mayBeFolder(reference) ? remoteKinds(reference.location) : ['file'];
  if (first === 'file') return remoteFile(site, reference, at, context);
  try {
    return await remoteBase(reference.location, at, context);
  } catch (error) {
    if (second === undefined) throw error;
    return remoteFile(site, reference, at, context).catch(() => Promise.reject(error));
  }
}

function inline(site: Site, { location }: Reference, at: Locator): InputFile {
  const staged = stagedBeside(site, location);
  return { kind: 'file', staged, name: 'inline YAML', content: location, locatorOf: () => at };
}

/** Finds what a reference leads to: a file, or a folder with a kustomization. `locate` is its holder's. */
export function follow(site: Site, reference: Reference, locate: Locator, context: RenderContext) {
  const at = below(locate, reference.path);
  return blaming(at, async (): Promise<InputFile | Site> => {
    const { location } = reference;
    if (reference.inline) return inline(site, reference, at);
    if (isHttp(location)) return remote(site, reference, at, context);

    const path = inside(site.dir, location);
    if (path === undefined) throw new RenderError(`${location} lies outside the repository`);
    const file = fileIn(site.mount, path);
    if (file !== undefined) return localFile(site, path, file, reference);
    if (mayBeFolder(reference) && isRemote(location)) return remote(site, reference, at, context);

    const folder = siteAt(site.mount, path);
    if (mayBeFolder(reference) && kustomizationFiles(folder).length > 0) return folder;
    if (folderIn(site.mount, path) === undefined) throw new RenderError(`${path} does not exist`);
    throw new RenderError(
      `${path} is a folder${mayBeFolder(reference) ? ' without a kustomization.yaml' : ', not a file'}`,
    );
  });
}
