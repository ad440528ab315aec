import type { TlsFiles } from '../net/connection.ts';
import type { RequestOptions } from '../net/exchange.ts';
import { codeOf } from '../net/host.ts';
import { request } from '../net/http.ts';
import { refusal, type Response } from '../net/response.ts';
import { isLoopback } from '../net/url.ts';
import { once, remember } from '../system/collections.ts';
import { messageOf } from '../system/errors.ts';
import { authorize, type Challenge, challengeOf } from './authorize.ts';
import { certificatesFor, type Credential, credentialFor } from './credentials.ts';

/** A registry answers 404 for a manifest whose type is not listed. */
const MANIFEST_TYPES = [
  'application/vnd.oci.image.index.v1+json',
  'application/vnd.oci.image.manifest.v1+json',
  'application/vnd.docker.distribution.manifest.list.v2+json',
  'application/vnd.docker.distribution.manifest.v2+json',
].join(', ');
const MANIFEST_BYTES = 4 * 1024 * 1024;
/** What servers and proxies that do not take HEAD answer. */
const NO_HEAD = new Set([400, 405, 406, 501]);
/** How TLS fails against a server that speaks plain HTTP. */
const NOT_TLS = /^(EPROTO|ECONNRESET|ERR_SSL_(WRONG_VERSION_NUMBER|PACKET_LENGTH_TOO_LONG))$/;

/** The read side of the OCI distribution API, for one host. */
export class Registry {
  readonly #host: string;
  readonly #tls: TlsFiles;
  /** The last challenge seen, so that later requests need not be refused first. */
  #challenge?: Challenge;
  readonly #authorizations = new Map<string, Promise<string | undefined>>();

  constructor(host: string) {
    this.#host = host;
    this.#tls = certificatesFor(host);
  }

  /** A login that cannot be read matters only when the registry refuses to answer without one. */
  readonly #login = once((): Promise<{ credential?: Credential; fault?: string }> =>
    credentialFor(this.#host).then(
      (credential) => ({ credential }),
      (error: unknown) => ({ fault: messageOf(error) }),
    ),
  );

  readonly #origin = once(async (): Promise<string> => {
    const secure = new URL(`https://${this.#host === 'docker.io' ? 'registry-1.docker.io' : this.#host}`);
    if (!isLoopback(secure.hostname)) return secure.origin;
    try {
      await request(`${secure.origin}/v2/`, { tls: this.#tls });
    } catch (error) {
      const code = codeOf((error as Error).cause);
      if (NOT_TLS.test(code) || (code === 'ECONNREFUSED' && !secure.port)) return `http://${secure.host}`;
    }
    return secure.origin;
  });

  #authorization(repository: string, challenge: Challenge | undefined): Promise<string | undefined> | undefined {
    if (!challenge) return undefined;
    return remember(this.#authorizations, repository, async () =>
      authorize(challenge, repository, (await this.#login()).credential, this.#tls),
    );
  }

  async #explained(error: unknown): Promise<Error> {
    const { credential, fault } = await this.#login();
    const realm = this.#challenge?.scheme === 'bearer' && !this.#challenge.trusted ? this.#challenge.realm : undefined;
    const login = !credential
      ? `there is no Docker or Helm login for ${this.#host}`
      : realm
        ? `the login for ${this.#host} is not sent to ${realm.host}, which is in another domain`
        : `the login for ${this.#host} was used`;
    return new Error(`${messageOf(error)}; ${fault ?? login}`);
  }

  /** `suffix` follows `/v2/<repository>/`. Throws when access is refused. */
  async request(repository: string, suffix: string, options: RequestOptions = {}): Promise<Response> {
    const origin = await this.#origin();
    const send = async (pending: Promise<string | undefined> | undefined) => {
      const authorization = await pending?.catch(async (error: unknown) => {
        throw await this.#explained(error);
      });
      return request(`${origin}/v2/${repository}/${suffix}`, { ...options, authorization, tls: this.#tls });
    };

    const used = this.#authorization(repository, this.#challenge);
    let response = await send(used);
    const challenge = challengeOf(response);
    if (challenge && response.url.origin === origin) {
      this.#challenge = challenge.scheme === 'bearer' ? { ...challenge, scope: undefined } : challenge;
      // The token may have expired. Requests that shared it share its successor too.
      if (this.#authorizations.get(repository) === used) this.#authorizations.delete(repository);
      response = await send(this.#authorization(repository, challenge));
    }
    // A registry can redirect to another, which gets an anonymous token and never the login.
    const onward = response.url.origin === origin ? undefined : challengeOf(response);
    if (onward?.scheme === 'bearer') {
      response = await request(response.url.href, { ...options, authorization: await authorize(onward, repository) });
    }
    if (response.status === 401 || response.status === 403) throw await this.#explained(refusal(response));
    return response;
  }

  getManifest(repository: string, reference: string): Promise<Response> {
    return this.request(repository, `manifests/${reference}`, { accept: MANIFEST_TYPES, maxBytes: MANIFEST_BYTES });
  }

  /** Asks by HEAD, which Docker Hub does not count as a pull. */
  async findManifest(repository: string, reference: string): Promise<Response> {
    const response = await this.request(repository, `manifests/${reference}`, {
      method: 'HEAD',
      accept: MANIFEST_TYPES,
    });
    return NO_HEAD.has(response.status) ? this.getManifest(repository, reference) : response;
  }
}

const registries = new Map<string, Registry>();

export const registryAt = (host: string): Registry => remember(registries, host, () => new Registry(host));
