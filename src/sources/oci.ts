import { createHash } from 'node:crypto';
import { parseName } from '../images/name.ts';
import { listAt, stringAt } from '../model/resource.ts';
import { bodyOf, jsonOf, refusal } from '../net/response.ts';
import { type Registry, registryAt } from '../registry/client.ts';
import { remember } from '../system/collections.ts';
import { LIMITS } from '../system/limits.ts';
import type { ChartOrigin } from './chart.ts';
import { type Admits, tagFilter } from './tag-filter.ts';
import { isExactVersion, requireVersion } from './versions.ts';

const CHART_LAYERS = new Set(['application/vnd.cncf.helm.chart.content.v1.tar+gzip', 'application/tar+gzip']);
const DIGEST = /^(sha256|sha512):([\da-f]+)$/;
const TAG = /^\w[\w.+-]{0,127}$/;
const MAX_TAG_PAGES = 200;

interface Repository {
  registry: Registry;
  path: string;
}

const tagLists = new Map<string, Promise<string[]>>();

function repositoryAt(url: string): Repository {
  const name = parseName(url.slice('oci://'.length));
  if (!name.valid) throw new Error(`it is not a valid OCI name: ${name.reason}`);
  return { registry: registryAt(name.registry), path: name.path };
}

function checkDigest(bytes: Buffer, digest: string): Buffer {
  const [, algorithm = 'sha256', expected] = DIGEST.exec(digest) ?? [];
  if (createHash(algorithm).update(bytes).digest('hex') === expected) return bytes;
  throw new Error(`what the registry sent does not have the digest ${digest}`);
}

/** A tag cannot hold `+`, so Helm pushes a version's `+` as `_`. */
const tagOf = (version: string) => (isExactVersion(version) ? version.replace('+', '_') : version);
const versionOf = (tag: string) => (isExactVersion(tag.replace('_', '+')) ? tag.replace('_', '+') : tag);

async function listVersions({ registry, path }: Repository): Promise<string[]> {
  const tags: string[] = [];
  let query = '?n=1000';
  for (let page = 0; page < MAX_TAG_PAGES; page++) {
    const response = await registry.request(path, `tags/list${query}`);
    for (const tag of listAt(jsonOf(response), 'tags')) tags.push(versionOf(String(tag)));
    const next = /^<[^?>]*(\?[^>]*)>; *rel="?next/.exec(response.header('link') ?? '')?.[1];
    if (next === undefined) return tags;
    query = next;
  }
  throw new Error(`the registry lists more than ${MAX_TAG_PAGES} pages of tags; name one version`);
}

async function resolve(url: string, wanted: string | undefined, admits: Admits): Promise<string> {
  const repository = repositoryAt(url);
  if (wanted !== undefined && (TAG.test(wanted) || DIGEST.test(wanted))) {
    const response = await repository.registry.findManifest(repository.path, tagOf(wanted));
    if (response.status === 200) return wanted;
    if (response.status !== 404 || DIGEST.test(wanted)) throw refusal(response);
  }
  const listed = await remember(tagLists, url, () => listVersions(repository));
  return requireVersion(listed.filter(admits), wanted, 'the registry');
}

async function pull(url: string, version: string, fits: (mediaType: string) => boolean, what: string): Promise<Buffer> {
  const { registry, path } = repositoryAt(url);
  const pinned = DIGEST.test(version);
  if (!pinned && !TAG.test(version)) throw new Error(`${version} is neither a tag nor a digest`);
  const manifest = await registry.getManifest(path, tagOf(version));
  if (pinned) checkDigest(bodyOf(manifest), version);

  const layer = listAt(jsonOf(manifest), 'layers').find((entry) => fits(stringAt(entry, 'mediaType') ?? ''));
  const digest = stringAt(layer, 'digest');
  if (digest === undefined || !DIGEST.test(digest)) throw new Error(`what the registry has there is not ${what}`);
  return checkDigest(bodyOf(await registry.request(path, `blobs/${digest}`, { maxBytes: LIMITS.chartBytes })), digest);
}

export const ociChart = (url: string): ChartOrigin => ({
  resolve: (wanted, admits) => resolve(url, wanted, admits),
  download: (version) => pull(url, version, (type) => CHART_LAYERS.has(type), 'a Helm chart'),
});

/** The archive of manifests that Flux or Argo CD would unpack. */
export const ociArtifact = async (url: string, ref = 'latest', filter?: string): Promise<Buffer> =>
  pull(
    url,
    await resolve(url, ref, await tagFilter(filter)),
    (type) => /tar[+.]gzip$/.test(type),
    'an archive of manifests',
  );
