import { hostLength } from '../../images/name.ts';

const HUB_HOSTS = ['docker.io', 'index.docker.io', 'registry-1.docker.io'];

/** An entry for one registry beats the catch-all. */
export const specificityOf = (registry: string | undefined): number => registry?.length ?? 0;

/** `registry` is undefined for the catch-all. */
export const isOn = (image: string, registry: string | undefined): boolean =>
  registry === undefined || image.slice(0, hostLength(image)) === registry;

export function parseEndpoint(address: string): URL | undefined {
  const url = address.includes('://') ? address : `https://${address}`;
  return URL.canParse(url) ? new URL(url) : undefined;
}

export const pathOf = (endpoint: URL): string => endpoint.pathname.replace(/\/$/, '');

/**
 * What the names served by an endpoint start with. A login in the address is dropped.
 * containerd adds `/v2` to the path unless that is the whole API root already.
 */
export function prefixOf(endpoint: URL, isApiRoot: boolean): string {
  const path = pathOf(endpoint);
  const root = isApiRoot || path.endsWith('/v2') ? path : `${path}/v2`;
  const host = HUB_HOSTS.includes(endpoint.host) ? 'docker.io' : endpoint.host;
  return host + root.replace(/^\/v2(?=\/)|\/v2$/, '');
}

/** The name at a mirror that keeps the repository's path. */
export const moved = (image: string, prefix: string): string => prefix + image.slice(hostLength(image));
