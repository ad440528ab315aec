import net from 'node:net';
import { stringAt } from '../model/resource.ts';
import type { TlsFiles } from '../net/connection.ts';
import { request } from '../net/http.ts';
import { basicAuthorization } from '../net/login.ts';
import { jsonOf, type Response } from '../net/response.ts';
import { onwardUrl } from '../net/url.ts';
import type { Credential } from './credentials.ts';

export type Challenge =
  { scheme: 'basic' } | { scheme: 'bearer'; realm: URL; service?: string; scope?: string; trusted: boolean };

/**
 * The registry names its token service, but the login goes there only within the registry's own domain, as from
 * registry-1.docker.io to auth.docker.io, or from registry.gitlab.com to gitlab.com.
 */
export function sharesDomain(registry: string, realm: string): boolean {
  if (registry === realm) return true;
  if (net.isIP(registry)) return false;
  const labels = registry.split('.');
  const domain = labels.slice(labels.length > 2 ? 1 : 0).join('.');
  return `.${realm}`.endsWith(`.${domain}`);
}

export function challengeOf(response: Response): Challenge | undefined {
  if (response.status !== 401) return undefined;
  const header = response.header('www-authenticate') ?? '';
  const bearer = header.search(/\bbearer /i);
  if (bearer === -1) return /\bbasic\b/i.test(header) ? { scheme: 'basic' } : undefined;
  const parameter = (name: string) => {
    const match = new RegExp(`[ ,]${name}=(?:"([^"]*)"|([^ ,]*))`, 'i').exec(header.slice(bearer));
    return match?.[1] ?? match?.[2];
  };
  const address = parameter('realm');
  if (!address) return undefined;
  const realm = onwardUrl(address, response.url);
  const trusted = sharesDomain(response.url.hostname, realm.hostname);
  return { scheme: 'bearer', realm, service: parameter('service'), scope: parameter('scope'), trusted };
}

/** The `Authorization` header that answers a challenge for pulling one repository, if there is any to give. */
export async function authorize(
  challenge: Challenge,
  repository: string,
  credential?: Credential,
  tls?: TlsFiles,
): Promise<string | undefined> {
  const basic = credential && 'password' in credential ? basicAuthorization(credential) : undefined;
  if (challenge.scheme === 'basic') return basic;
  if (credential && 'registryToken' in credential) return `Bearer ${credential.registryToken}`;

  const { realm, service, scope = `repository:${repository}:pull`, trusted } = challenge;
  const asked = { scope, ...(service ? { service } : {}) };
  let response: Response;
  if (trusted && credential && 'identityToken' in credential) {
    const grant = { grant_type: 'refresh_token', refresh_token: credential.identityToken, client_id: 'imagegate' };
    response = await request(realm.href, { method: 'POST', form: new URLSearchParams({ ...asked, ...grant }), tls });
  } else {
    const url = new URL(realm);
    for (const [name, value] of Object.entries(asked)) url.searchParams.set(name, value);
    response = await request(url.href, trusted ? { authorization: basic, tls } : {});
  }
  const answer = jsonOf(response);
  const token = stringAt(answer, 'token') || stringAt(answer, 'access_token');
  if (!token) throw new Error(`${realm.host} gave no token`);
  return `Bearer ${token}`;
}
