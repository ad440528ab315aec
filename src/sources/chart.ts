import fs from 'node:fs';
import path from 'node:path';
import zlib from 'node:zlib';
import type { RemoteChart } from '../model/target.ts';
import { helmRepositories } from '../net/helm-config.ts';
import { folderTree } from '../repo/trees.ts';
import { LIMITS, showBytes } from '../system/limits.ts';
import { chartInFolders, type FoundChart } from './chart-folder.ts';
import { redirect } from './redirect.ts';
import type { SourceContext } from './sources.ts';
import { NOT_CACHED, shelfFor, store } from './store.ts';
import { type Admits, tagFilter } from './tag-filter.ts';
import { isExactVersion, pickVersion } from './versions.ts';

/** One chart in a repository. A version is also an OCI tag or digest. */
export interface ChartOrigin {
  resolve(wanted: string | undefined, admits: Admits): Promise<string>;
  download(version: string): Promise<Buffer>;
}

const ARCHIVE = '.tgz';

/** A dependency can name its repository as `@name` or `alias:name`, after `helm repo add`. */
function repositoryUrl(repo: string): string {
  const alias = /^(?:@|alias:)(.+)$/.exec(repo)?.[1];
  if (alias === undefined) return repo.replace(/\/$/, '');
  const added = helmRepositories().find(({ name }) => name === alias);
  if (!added) throw new Error(`Helm knows no repository named ${alias}; run "helm repo add", or write its URL`);
  return added.url;
}

async function originOf(repo: string, name: string): Promise<ChartOrigin> {
  if (repo.startsWith('oci://')) return (await import('./oci.ts')).ociChart(`${repo}/${name}`);
  return (await import('./chart-index.ts')).indexedChart(repo, name);
}

/** A login page that comes with status 200 must not stay in the cache as the chart. */
function checkArchive(bytes: Buffer): Buffer {
  try {
    zlib.gunzipSync(bytes, { maxOutputLength: LIMITS.chartBytes });
    return bytes;
  } catch (cause) {
    throw new Error(`the download is not a whole chart archive of at most ${showBytes(LIMITS.chartBytes)}`, { cause });
  }
}

async function cachedChart(chart: RemoteChart, offline: boolean): Promise<FoundChart> {
  const shelf = shelfFor('charts', `${chart.repo}/${chart.name}`);
  const fileOf = (version: string) => `${encodeURIComponent(version)}${ARCHIVE}`;
  const found = (version: string) => ({ tree: folderTree(shelf), path: fileOf(version), version });
  const cached = fs
    .readdirSync(shelf)
    .filter((file) => file.endsWith(ARCHIVE))
    .map((file) => decodeURIComponent(path.basename(file, ARCHIVE)));

  const admits = await tagFilter(chart.filter);
  const wanted = chart.digest ?? chart.version;
  const isFixed = (version?: string) => version !== undefined && (version === chart.digest || isExactVersion(version));
  const known = chart.digest
    ? cached.find((version) => version === wanted)
    : pickVersion(cached.filter(admits), wanted);
  if (known !== undefined && (offline || isFixed(wanted))) return found(known);
  if (offline) throw new Error(NOT_CACHED);

  const origin = await originOf(chart.repo, chart.name);
  const version = chart.digest ?? (await origin.resolve(wanted, admits));
  if (!isFixed(version) || !cached.includes(version)) {
    await store(path.join(shelf, fileOf(version)), async () => checkArchive(await origin.download(version)));
  }
  return found(version);
}

export async function getChart(written: RemoteChart, context: SourceContext): Promise<FoundChart> {
  const chart = { ...written, repo: repositoryUrl(written.repo), version: written.version?.trim() || undefined };
  // `from` can name the repository, or the chart in it as Flux's OCIRepository does.
  const to = redirect(`${chart.repo}/${chart.name}`, context.policy);
  if (!to) return cachedChart(chart, context.offline);
  if ('folder' in to) {
    const whole = redirect(chart.repo, context.policy);
    const around = whole && 'folder' in whole && path.posix.join(whole.folder, chart.name) === to.folder;
    return chartInFolders(
      chart,
      around ? [to.folder, whole.folder] : [to.folder],
      await tagFilter(chart.filter),
      context,
    );
  }
  const name = to.url.endsWith(`/${chart.name}`) ? chart.name : path.posix.basename(to.url);
  // An index has no manifests, so there the version alone names the chart.
  const digest = to.url.startsWith('oci://') || !chart.version ? chart.digest : undefined;
  return cachedChart({ ...chart, repo: to.url.slice(0, -name.length - 1), name, digest }, context.offline);
}
