import { isMapping, listAt, type Mapping, stringAt, valueAt } from '../model/resource.ts';
import type { RequestOptions } from '../net/exchange.ts';
import { helmRepositories } from '../net/helm-config.ts';
import { download } from '../net/http.ts';
import { basicAuthorization, loginInUrl } from '../net/login.ts';
import { checkedUrl } from '../net/url.ts';
import { remember } from '../system/collections.ts';
import { messageOf } from '../system/errors.ts';
import { LIMITS } from '../system/limits.ts';
import { nearest } from '../system/nearest.ts';
import { parseValue } from '../yaml/parse.ts';
import { decodeText } from '../yaml/text.ts';
import { Absent } from './absent.ts';
import type { ChartOrigin } from './chart.ts';
import { requireVersion } from './versions.ts';

/** The address of each version of each chart. */
type Index = Map<string, Map<string, string>>;

const indexes = new Map<string, Promise<Index>>();

/** What `helm repo add` stored for this repository, for a request to the repository's own host. */
function accessTo(repo: string, url: URL): RequestOptions {
  const home = checkedUrl(repo);
  if (url.origin !== home.origin) return {};
  const added = helmRepositories().find((entry) => entry.url === repo);
  const login = loginInUrl(home) ?? added?.login;
  return { authorization: login && basicAuthorization(login), tls: added?.tls };
}

function urlIn(repo: string, relative: string): URL {
  const base = checkedUrl(repo);
  base.pathname = base.pathname.replace(/\/?$/, '/');
  return new URL(relative, base);
}

function entriesOf(text: string): Mapping {
  try {
    const entries = valueAt(parseValue(text), ['entries']);
    if (isMapping(entries)) return entries;
  } catch (cause) {
    throw new Error(`its index.yaml cannot be read: ${messageOf(cause)}`, { cause });
  }
  throw new Error('its index.yaml lists no charts');
}

async function readIndex(repo: string): Promise<Index> {
  const url = urlIn(repo, 'index.yaml');
  const entries = entriesOf(decodeText(await download(url.href, { ...accessTo(repo, url), compressed: true })));
  const versionsOf = (name: string) =>
    listAt(entries, name).flatMap((entry): [string, string][] => {
      const address = stringAt(entry, 'urls', 0);
      return address === undefined ? [] : [[String(valueAt(entry, ['version'])), address]];
    });
  return new Map(Object.keys(entries).map((name) => [name, new Map(versionsOf(name))]));
}

/** A chart in a repository that has an index.yaml. */
export async function indexedChart(repo: string, name: string): Promise<ChartOrigin> {
  const index = await remember(indexes, repo, () => readIndex(repo));
  const addresses = index.get(name);
  if (!addresses) {
    const similar = nearest(name, index.keys());
    throw new Absent(`the repository's index has no such chart${similar ? ` (the nearest is ${similar})` : ''}`);
  }
  return {
    resolve: async (wanted, admits) =>
      requireVersion([...addresses.keys()].filter(admits), wanted, "the repository's index"),
    async download(version) {
      const address = addresses.get(version);
      if (address === undefined) throw new Error('only an OCI registry can give a chart by its digest');
      if (address.startsWith('oci://')) {
        const [, repository = address, tag = version] = /^(.+):([^:/]+)$/.exec(address) ?? [];
        return (await import('./oci.ts')).ociChart(repository).download(tag);
      }
      const url = urlIn(repo, address);
      return download(url.href, { ...accessTo(repo, url), maxBytes: LIMITS.chartBytes });
    },
  };
}
