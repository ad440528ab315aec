import path from 'node:path';
import type { Policy } from '../policy/policy.ts';

export type Redirect = { url: string } | { folder: string };

const SCHEME = /^[a-z][a-z\d+.-]*:\/\//i;
/** git's short form for SSH: `git@host:path`. */
export const SCP_STYLE = /^[\w.-]+@[\w.-]+:/;

/** A URL's host and path segments: what stays the same whether it is reached by HTTPS, SSH or OCI. */
function segmentsOf(url: string): string[] {
  const bare = SCP_STYLE.test(url) ? url.replace(':', '/') : url.replace(SCHEME, '');
  const [authority = '', ...rest] = bare.split('/');
  const host = authority.slice(authority.lastIndexOf('@') + 1).replace(/:(22|80|443)$/, '');
  return [host, ...rest.filter(Boolean)];
}

const comparable = (url: string): string[] => segmentsOf(url).map((part) => part.toLowerCase().replace(/\.git$/, ''));

export const sameRepository = (a: string, b: string): boolean => comparable(a).join('/') === comparable(b).join('/');

/** A step that would lead out of the mirror or folder, however it is spelled. */
const climbs = (segment: string): boolean => /^(\.|%2e){2}($|[?#])|[\\\s\p{Cc}]|%2f|%5c/iu.test(segment);

/**
 * Where the policy's `sources` sends a URL. The longest `from` wins, by whole segments, and the rest of the URL is
 * kept. A relative folder starts at the repository's root.
 */
export function redirect(url: string, policy: Pick<Policy, 'sources'>): Redirect | undefined {
  const wanted = comparable(url);
  const [best] = policy.sources
    .map(({ from, to }) => ({ prefix: comparable(from), to }))
    .filter(({ prefix }) => prefix.every((segment, index) => segment === wanted[index]))
    .toSorted((a, b) => b.prefix.length - a.prefix.length);
  if (!best) return undefined;

  const rest = segmentsOf(url).slice(best.prefix.length);
  if (rest.some(climbs)) return undefined;
  const to = best.to.replace(/^file:\/\//, '');
  if (SCHEME.test(to) || SCP_STYLE.test(to)) return { url: [to.replace(/\/$/, ''), ...rest].join('/') };
  return { folder: path.posix.join(to, ...rest, '.').replace(/(?<=.)\/$/, '') };
}

/** A URL as messages show it: without the password that it may hold. */
export const showUrl = (url: string): string => url.replace(/^([a-z+]+:\/\/)[^/]*@/i, '$1');
