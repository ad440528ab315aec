import fs from 'node:fs';
import path from 'node:path';
import type { Checkout } from '../model/target.ts';
import type { Tree } from '../model/tree.ts';
import { tryGit } from '../repo/git.ts';
import { folderTree } from '../repo/trees.ts';
import { locateFolder, subtree } from './folder.ts';
import { type Remote, remoteCheckout, SHORT_COMMIT, untrustedRemote } from './git-remote.ts';
import { redirect } from './redirect.ts';
import type { SourceContext } from './sources.ts';
import { latest, shelfFor } from './store.ts';
import { isExactVersion } from './versions.ts';

/** What `actions/checkout`, or the user, set in this clone to reach its remote. */
const ACCESS_SETTINGS = '^(http\\..*|credential\\..*|url\\..*|core\\.sshcommand)$';

async function ask(dir: string, args: string[]): Promise<string | undefined> {
  const result = await tryGit(dir, args);
  return result.ok ? result.stdout.toString().trim() : undefined;
}

const commitOf = (dir: string, name: string) =>
  ask(dir, ['rev-parse', '--quiet', '--verify', '--end-of-options', `${name}^{commit}`]);

/** A folder stands for every branch, but a tag or commit has its own content. */
const isPinned = async (dir: string, ref: string): Promise<boolean> =>
  SHORT_COMMIT.test(ref) || isExactVersion(ref) || (await commitOf(dir, `refs/tags/${ref}`)) !== undefined;

async function ownRemote(root: string): Promise<Remote> {
  const names = (await ask(root, ['remote']))?.split('\n') ?? [];
  const name = names.includes('origin') ? 'origin' : names[0];
  const url = (name && (await ask(root, ['config', '--get', `remote.${name}.url`]))) || root;
  const settings = await ask(root, ['config', '--local', '--includes', '--null', '--get-regexp', ACCESS_SETTINGS]);
  const config = (settings?.split('\0') ?? []).filter(Boolean).map((entry): [string, string] => {
    const [key = '', ...value] = entry.split('\n');
    return [key, value.length === 0 ? 'true' : value.join('\n')];
  });
  return { url: url.includes(':') ? url : path.resolve(root, url), config };
}

/** What the clone lacks is fetched into the cache, which leaves the clone as it is and serves `--offline` later. */
async function ownRevision(revision: string, { repository, offline }: SourceContext): Promise<Tree> {
  const isName = !/[\s*<>=~^:@]/.test(revision);
  const commit = isName ? await commitOf(repository.root, revision) : undefined;
  if (commit) return (await repository.at(commit)).tree;
  const remote = await ownRemote(repository.root);
  return folderTree(await remoteCheckout(remote, revision, offline && !path.isAbsolute(remote.url)));
}

async function inFolder(folder: string, ref: string | undefined, context: SourceContext): Promise<Tree> {
  const { root } = context.repository;
  if (folder === '.') return ref && (await isPinned(root, ref)) ? ownRevision(ref, context) : context.tree;

  const found = locateFolder(folder, context);
  if (found.tree !== context.tree) {
    const dir = path.resolve(root, folder);
    const has = (name: string) => fs.existsSync(path.join(dir, name));
    const isBare = has('HEAD') && has('objects');
    if (isBare || (ref && has('.git') && (await isPinned(dir, ref)))) {
      return folderTree(await remoteCheckout({ url: dir }, ref ?? 'HEAD', false));
    }
  }
  if (found.tree.isDir(found.path)) return subtree(found.tree, found.path);
  if (folder.endsWith('.git')) return inFolder(folder.slice(0, -'.git'.length), ref, context);
  throw new Error(`"sources" leads to ${folder}, which is not a folder`);
}

async function artifact(
  url: string,
  ref: string | undefined,
  filter: string | undefined,
  offline: boolean,
): Promise<Tree> {
  const pull = async () => (await import('./oci.ts')).ociArtifact(url, ref, filter);
  const archive = await latest(shelfFor('files', url), [ref, filter].filter(Boolean).join(' '), offline, pull);
  return (await import('../render/helm/archive.ts')).unpack('the artifact', archive, 0);
}

export async function getCheckout(checkout: Checkout, context: SourceContext): Promise<Tree> {
  if ('revision' in checkout) return ownRevision(checkout.revision, context);
  const ref = checkout.ref || undefined;
  const to = redirect(checkout.url, context.policy) ?? { url: checkout.url };
  // An artifact's tag is not one of git's.
  if ('folder' in to) return inFolder(to.folder, checkout.url.startsWith('oci://') ? undefined : ref, context);
  if (to.url.startsWith('oci://')) return artifact(to.url, ref, checkout.filter, context.offline);
  return folderTree(await remoteCheckout(untrustedRemote(to.url), ref ?? 'HEAD', context.offline));
}
