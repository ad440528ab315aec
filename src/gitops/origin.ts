import type { Surroundings } from '../model/gitops.ts';
import type { Checkout, RemoteChart } from '../model/target.ts';
import type { Tree } from '../model/tree.ts';
import { dirOf, inside, nameOf } from '../repo/paths.ts';
import { redirect, sameRepository, showUrl } from '../sources/redirect.ts';
import type { Field } from './field.ts';
import { WAIVE } from './unknown.ts';

/** Where the files of a source are to be had. */
export interface Origin {
  tree: Tree;
  checkout?: Checkout;
  /** The folder of `tree` that is the source's root. */
  root: string;
}

/** A git repository, or an artifact made from one, as an object names it. */
export interface Repository {
  url: Field;
  /** The tag, commit or branch as written. */
  ref?: string;
  /** Narrows the tags of an OCI artifact that `ref` is a range of. */
  filter?: string;
  /** The tag, range of tags or commit that `ref` means here; undefined for a branch, which the working tree stands for. */
  pin?(): Promise<string | undefined>;
  /** Only `sources` can say that an OCI artifact or a bucket is made from this repository. */
  packaged?: boolean;
}

export const workingTree = ({ tree }: Surroundings): Origin => ({ tree, root: '.' });

/** `path` is from the source's root, and a leading slash means the same. */
export const pathBelow = (root: string, path: string): string | undefined => {
  const normal = inside('.', path.replace(/^\/+/, '') || '.');
  return normal === undefined ? undefined : inside(root, normal);
};

export function pathIn({ root }: Origin, path: string, field: Field): string {
  const found = pathBelow(root, path);
  if (found === undefined) throw field.fault(`leads out of its repository: ${path}`);
  return found;
}

/** Only paths of the tree being checked can be changed by a pull request. */
export const readsIn = ({ checkout }: Pick<Origin, 'checkout'>, paths: string[]): string[] => (checkout ? [] : paths);

export function folderIn(origin: Origin, field: Field): string {
  const dir = pathIn(origin, field.settled() ?? '.', field);
  if (origin.tree.isDir(dir) || dir === '.') return dir;
  const { checkout } = origin;
  const where = !checkout
    ? 'this repository'
    : 'url' in checkout
      ? showUrl(checkout.url)
      : `revision ${checkout.revision}`;
  throw field.fault(`names the folder ${dir}, which ${where} does not have`, readsIn(origin, [dir]));
}

async function checkedOut(checkout: Checkout, { sources }: Surroundings): Promise<Origin> {
  return { tree: await sources.checkout(checkout), checkout, root: '.' };
}

const MAIN_BRANCH = /^(refs\/heads\/)?(main|master)$/;

const hasAny = (tree: Tree, paths: string[]): boolean => paths.some((path) => tree.isDir(path) || tree.isFile(path));

/** The working tree stands for every branch, except a side branch that evidently holds other content. */
async function openOwn({ ref, pin }: Repository, wanted: string[], surroundings: Surroundings): Promise<Origin> {
  const isApart = pin && ref && !MAIN_BRANCH.test(ref) && wanted.length > 0 && !hasAny(surroundings.tree, wanted);
  const revision = (await pin?.()) ?? (isApart ? ref : undefined);
  return revision === undefined ? workingTree(surroundings) : checkedOut({ revision }, surroundings);
}

function whyUnknown({ packaged }: Repository, wanted: string[], { remotes }: Surroundings): string {
  if (packaged) return 'whose content is not in git';
  if (remotes.length > 0) return "which is not one of this clone's remotes";
  return `which is taken for another repository, since this clone has no remote and no ${wanted[0] ?? 'path of it'}`;
}

/**
 * Tells whether a source is this repository, and opens it. `paths` are what the object wants from the source:
 * in a clone with no remote, that one of them exists here is the only evidence.
 */
export async function openRepository(source: Repository, paths: string[], surroundings: Surroundings): Promise<Origin> {
  const { tree, policy, remotes } = surroundings;
  const url = source.url.required();
  const wanted = paths.flatMap((path) => pathBelow('.', path) ?? []);
  const redirected = redirect(url, policy);
  const root = redirected && 'folder' in redirected ? inside('.', redirected.folder) : undefined;
  const urls = redirected && 'url' in redirected ? [url, redirected.url] : [url];
  const isRemote = remotes.some((remote) => urls.some((other) => sameRepository(remote, other)));

  if (isRemote || root === '.') return openOwn(source, wanted, surroundings);
  if (root !== undefined && tree.isDir(root)) return { tree, root };
  if (redirected || url.startsWith('oci://'))
    return checkedOut({ url, ref: source.ref, filter: source.filter }, surroundings);

  const guessing = remotes.length === 0 && !source.packaged;
  if (guessing && hasAny(tree, wanted)) return openOwn(source, wanted, surroundings);
  const remedy = `Map it in the policy's "sources" to a mirror or a folder ("." if it is this repository), or ${WAIVE}`;
  throw source.url.fault(
    `is ${showUrl(url)}, ${whyUnknown(source, wanted, surroundings)}. ${remedy}`,
    guessing ? wanted : [],
  );
}

/** The chart that an `oci://` URL names in full. */
export function chartAtUrl(url: string): RemoteChart {
  const whole = url.replace(/\/$/, '');
  return { repo: dirOf(whole), name: nameOf(whole) };
}
