import fs from 'node:fs';
import path from 'node:path';
import { cacheHome, distrustCache } from '../system/cache-dir.ts';
import { once, remember } from '../system/collections.ts';
import { NoVerdict } from '../system/errors.ts';
import { scratchDir } from '../system/scratch.ts';
import { differencesFrom } from './differences.ts';
import { git, tryGit } from './git.ts';
import { type Listing, listFiles } from './listing.ts';
import { isWithin } from './paths.ts';
import { mentions, type Revision, revise, SEARCHED_ENDINGS } from './revision.ts';
import { type StoreTree, workingFiles } from './trees.ts';

export interface Repository {
  root: string;
  /** False for a plain folder. */
  isClone: boolean;
  head: StoreTree;
  listing(): Promise<Listing>;
  /** Starts a search early, for `Revision.mentioning` to use. */
  mentioning(texts: string[]): Promise<string[]>;
  workingTree(): Promise<Revision>;
  /** The working tree without the files that git does not track. */
  trackedTree(): Promise<Revision>;
  /** Its `changed` paths are those that differ from the working tree, or from `trackedTree`. */
  at(commit: string, trackedOnly?: boolean): Promise<Revision>;
  /** The URLs of the git remotes. */
  remotes(): Promise<string[]>;
  tags(): Promise<string[]>;
  /** Empty where there is no commit. */
  headCommit(): Promise<string>;
}

/** The nearest folder that has a `.git`. Asking git would cost a process before any other can start. */
function cloneRoot(dir: string): string | undefined {
  if (fs.existsSync(path.join(dir, '.git'))) return dir;
  return path.dirname(dir) === dir ? undefined : cloneRoot(path.dirname(dir));
}

/** The root of the clone that holds a folder, or the folder itself outside any. */
export const rootOf = (dir: string): string => cloneRoot(fs.realpathSync(dir)) ?? fs.realpathSync(dir);

/** The path as the repository names it; undefined if it lies outside. */
export function nameIn(root: string, absolute: string): string | undefined {
  const relative = path.relative(root, absolute).split(path.sep).join('/') || '.';
  return isWithin(relative, '..') || path.isAbsolute(relative) ? undefined : relative;
}

/** Lets git list a plain folder, by its own ignore rules, without writing there. */
async function borrowedGitDir(root: string): Promise<string[]> {
  const dir = scratchDir();
  await git(dir, ['init', '--quiet']);
  return [`--git-dir=${path.join(dir, '.git')}`, `--work-tree=${root}`];
}

async function searchTracked(root: string, texts: string[]): Promise<string[]> {
  // `--text` spares git looking for attributes in every folder.
  const options = ['--no-recurse-submodules', '--no-color', '--text', '-z', '-l', '-F', '-f', '-'];
  const globs = SEARCHED_ENDINGS.map((ending) => `*${ending.replace('/', '')}`);
  const { ok, stdout, stderr } = await tryGit(root, ['grep', ...options, '--', ...globs], {
    input: texts.join('\n'),
  });
  // Exit code 1 means that nothing matched.
  if (!ok && !stderr.endsWith('exit code 1')) throw new NoVerdict(`git failed: ${stderr}`);
  return stdout.toString().split('\0').slice(0, -1);
}

function guardCache(root: string, { files, untracked }: Listing): void {
  const cache = nameIn(root, cacheHome());
  if (cache === undefined) return;
  const own = new Set(untracked);
  if (files.some((file) => (isWithin(file, cache) || isWithin(cache, file)) && !own.has(file))) distrustCache();
}

async function open(root: string): Promise<Repository> {
  const isClone = cloneRoot(root) !== undefined;
  const gitOptions = isClone ? [] : await borrowedGitDir(root);
  const head = workingFiles(root);
  const listing = once(() => listFiles(root, gitOptions));
  const inSubmodules = once(async () => (await listing()).submodules.flatMap((dir) => head.filesBelow(dir)));

  async function search(texts: string[]): Promise<string[]> {
    const [found, { untracked }, vendored] = await Promise.all([
      isClone ? searchTracked(root, texts) : [],
      listing(),
      inSubmodules(),
    ]);
    return [...found, ...[...untracked, ...vendored].filter((file) => mentions(head, file, texts))];
  }
  const searches = new Map<string, Promise<string[]>>();
  const mentioning = (texts: string[]) => remember(searches, texts.join('\n'), () => search(texts));

  const workingTree = once(async (): Promise<Revision> => {
    const listed = await listing();
    guardCache(root, listed);
    const files = [...listed.files, ...(await inSubmodules())].toSorted();
    return { tree: head, files, changed: [], links: listed.links, mentioning };
  });

  const withoutUntracked = async () => new Map((await listing()).untracked.map((file) => [file, null]));
  const trackedTree = once(async () => revise(await workingTree(), await withoutUntracked()));

  async function at(commit: string, trackedOnly = false): Promise<Revision> {
    const [working, absent, replaced] = await Promise.all([
      trackedOnly ? trackedTree() : workingTree(),
      trackedOnly ? [] : withoutUntracked(),
      differencesFrom(root, commit),
    ]);
    return revise(working, new Map([...absent, ...replaced]));
  }

  const remotes = once(async () => {
    const { stdout } = await tryGit(root, [...gitOptions, 'config', '--get-regexp', '^remote\\..*\\.url$']);
    return [...stdout.toString().matchAll(/^\S+ (.+)$/gm)].map(([, url]) => url!);
  });
  const tags = once(async () => (await git(root, [...gitOptions, 'tag', '--list'])).split('\n').slice(0, -1));
  const headCommit = async () =>
    (await tryGit(root, [...gitOptions, 'rev-parse', '--verify', '--quiet', 'HEAD'])).stdout.toString().trim();
  return { root, isClone, head, listing, mentioning, workingTree, trackedTree, at, remotes, tags, headCommit };
}

const opened = new Map<string, Promise<Repository>>();

/** A run asks git once, however often it checks. */
export async function openRepository(cwd: string): Promise<Repository> {
  const root = rootOf(cwd);
  return remember(opened, root, () => open(root));
}
