import { remember } from '../system/collections.ts';
import type { RequestOptions } from './exchange.ts';
import { Host } from './host.ts';
import { basicAuthorization, loginInUrl } from './login.ts';
import { bodyOf, type Response } from './response.ts';
import { checkedUrl, onwardUrl } from './url.ts';

const MAX_REDIRECTS = 10;
const REDIRECTS = new Set([301, 302, 303, 307, 308]);

const hosts = new Map<string, Host>();

/** Follows redirects. Throws when there is no answer, or only that the server is busy or broken. */
export async function request(address: string, options: RequestOptions = {}): Promise<Response> {
  const first = checkedUrl(address);
  const written = loginInUrl(first);
  const { authorization = written && basicAuthorization(written), tls, form, ...anonymous } = options;
  let url = first;
  for (let hops = 0; hops <= MAX_REDIRECTS; hops++) {
    const host = remember(hosts, url.origin, () => new Host());
    const response = await host.send(url, url.origin === first.origin ? { ...options, authorization } : anonymous);
    const location = response.header('location');
    if (!REDIRECTS.has(response.status) || location === undefined) return response;
    url = onwardUrl(location, url);
  }
  throw new Error(`${first.host} redirects without end`);
}

export const download = async (url: string, options?: RequestOptions): Promise<Buffer> =>
  bodyOf(await request(url, options));
