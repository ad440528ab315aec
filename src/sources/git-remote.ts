import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { checkedUrl } from '../net/url.ts';
import { type GitOptions, settingsEnvironment, tryGit } from '../repo/git.ts';
import { remember } from '../system/collections.ts';
import { scratchDir } from '../system/scratch.ts';
import { onShutdown } from '../system/shutdown.ts';
import { Absent } from './absent.ts';
import { SCP_STYLE, showUrl } from './redirect.ts';
import { latest, NOT_CACHED, shelfFor } from './store.ts';
import { pickVersion } from './versions.ts';

export interface Remote {
  url: string;
  /** Git's settings for reaching it, besides the user's global ones. */
  config?: [key: string, value: string][];
}

export const COMMIT = /^([\da-f]{40}|[\da-f]{64})$/;
export const SHORT_COMMIT = /^[\da-f]{7,64}$/;

/** Files come out as committed: no filter, hook or line-ending rule of the user's or of the repository applies. */
const NO_CONFIG = { GIT_CONFIG_GLOBAL: os.devNull, GIT_CONFIG_NOSYSTEM: '1' };
const NO_CONVERSION = '* -text -filter -ident -working-tree-encoding\n';
/** Inside a git hook these lead to the user's own repository. */
const NO_REPOSITORY = Object.fromEntries(
  ['DIR', 'WORK_TREE', 'INDEX_FILE', 'OBJECT_DIRECTORY', 'COMMON_DIR'].map((name) => [`GIT_${name}`, undefined]),
);

const GIT_SECONDS = 300;

const checkouts = new Map<string, Promise<string>>();

/** A URL from the repository's content: never a local path, a remote helper or an option. */
export function untrustedRemote(url: string): Remote {
  const bySsh = /^ssh:\/\/\w/.test(url) || (SCP_STYLE.test(url) && !url.startsWith('-'));
  return { url: bySsh ? url : checkedUrl(url).href };
}

async function gitIn(dir: string, args: string[], env: GitOptions['env'] = {}): Promise<string> {
  const result = await tryGit(dir, args, { env: { ...NO_REPOSITORY, ...env }, seconds: GIT_SECONDS });
  if (!result.ok) throw new Error(`git ${args[0]} failed: ${result.stderr.replaceAll(/\S+/g, showUrl)}`);
  return result.stdout.toString().trim();
}

async function listRefs(remote: Remote, ref: string): Promise<Map<string, string>> {
  const only = ref === 'HEAD' || ref.startsWith('refs/');
  const args = only ? ['--', remote.url, ref, `${ref}^{}`] : ['--heads', '--tags', '--', remote.url];
  const listing = await gitIn(scratchDir(), ['ls-remote', ...args], settingsEnvironment(remote.config ?? []));
  // An annotated tag is listed twice, the second time with the commit that it leads to.
  return new Map([...listing.matchAll(/^(\w+)\t(.+?)(?:\^\{\})?$/gm)].map(([, id = '', name = '']) => [name, id]));
}

/** A name, as git would look it up, or else a range of versions over the tags. */
function findRef(refs: Map<string, string>, ref: string): string | undefined {
  const named = [ref, `refs/tags/${ref}`, `refs/heads/${ref}`].find((name) => refs.has(name));
  if (named !== undefined || !/[*<>=~^]|\.x$/.test(ref)) return named;
  const tags = [...refs.keys()].filter((name) => name.startsWith('refs/tags/'));
  const tag = pickVersion(
    tags.map((name) => name.slice('refs/tags/'.length)),
    ref,
  );
  return tag === undefined ? undefined : `refs/tags/${tag}`;
}

/** Unpacks beside its place and renames, so that another run sees the whole commit or none of it. */
async function unpack(gitDir: string, commit: string, shelf: string): Promise<void> {
  const partial = fs.mkdtempSync(path.join(shelf, 'partial-'));
  onShutdown(() => fs.rmSync(partial, { recursive: true, force: true }));
  fs.mkdirSync(path.join(gitDir, 'info'));
  fs.writeFileSync(path.join(gitDir, 'info/attributes'), NO_CONVERSION);
  await gitIn(gitDir, ['read-tree', '--reset', '-u', commit], {
    ...NO_CONFIG,
    GIT_DIR: gitDir,
    GIT_WORK_TREE: partial,
  });
  try {
    fs.renameSync(partial, path.join(shelf, commit));
  } catch (error) {
    if (!fs.existsSync(path.join(shelf, commit))) throw error;
  }
}

/** Fetches `ref` into the shelf unless its commit is there, and gives the commit. */
async function fetchCommit(remote: Remote, ref: string, shelf: string): Promise<string> {
  const refs = COMMIT.test(ref) ? new Map([[ref, ref]]) : await listRefs(remote, ref);
  const name = findRef(refs, ref);
  if (name === undefined && !SHORT_COMMIT.test(ref)) throw new Absent('the repository has no such branch or tag');
  const id = refs.get(name ?? '') ?? ref;
  if (fs.existsSync(path.join(shelf, id))) return id;

  const gitDir = scratchDir();
  const format = id.length === 64 ? 'sha256' : 'sha1';
  await gitIn(gitDir, ['init', '--quiet', '--bare', '--template=', `--object-format=${format}`], NO_CONFIG);
  // Only the whole history can tell what a shortened commit stands for.
  const wanted =
    name === undefined ? ['--', remote.url, '+refs/heads/*:refs/heads/*'] : ['--depth=1', '--', remote.url, name];
  await gitIn(gitDir, ['fetch', '--quiet', ...wanted], {
    ...settingsEnvironment(remote.config ?? []),
    GIT_DIR: gitDir,
  });
  const revision = `${name === undefined ? ref : 'FETCH_HEAD'}^{commit}`;
  const commit = await gitIn(gitDir, ['rev-parse', '--verify', revision], { GIT_DIR: gitDir });
  await unpack(gitDir, commit, shelf);
  fs.rmSync(gitDir, { recursive: true });
  return commit;
}

/** The cache folder that holds a remote's files at a branch, tag, commit or range of versions. */
export function remoteCheckout(remote: Remote, ref: string, offline: boolean): Promise<string> {
  return remember(checkouts, JSON.stringify([remote.url, ref]), async () => {
    const shelf = shelfFor('git', remote.url);
    const fetch = () => fetchCommit(remote, ref, shelf);
    const commit = COMMIT.test(ref) && offline ? ref : String(await latest(shelf, ref, offline, fetch));
    const dir = path.join(shelf, commit);
    if (!fs.existsSync(dir)) throw new Error(NOT_CACHED);
    return dir;
  });
}
