import { STATUS_CODES } from 'node:http';
import { setTimeout as sleep } from 'node:timers/promises';
import zlib from 'node:zlib';
import pLimit, { type LimitFunction } from 'p-limit';
import { remember } from '../system/collections.ts';
import { messageOf } from '../system/errors.ts';
import { LIMITS, showBytes } from '../system/limits.ts';
import { dispatcherFor, type TlsFiles } from './connection.ts';
import { checkedUrl, onwardUrl } from './url.ts';

export interface RequestOptions {
  method?: 'GET' | 'HEAD' | 'POST';
  accept?: string;
  /** Like `tls` and `form`, it is for the URL's own origin, and follows no redirect to another. */
  authorization?: string;
  tls?: TlsFiles;
  form?: URLSearchParams;
  /** For large text. Servers label archives in too many ways to ask this of them. */
  compressed?: boolean;
  maxBytes?: number;
}

export interface Response {
  /** After redirects. */
  url: URL;
  status: number;
  header(name: string): string | undefined;
  body: Buffer;
}

interface Host {
  limit: LimitFunction;
  /** A `Retry-After` holds back every request to the host, not only the one that got it. */
  pausedUntil: number;
  /** Once it has failed for good, the requests that still wait fail at once. */
  failure?: Error;
}

export const REQUESTS_PER_HOST = 16;
const ATTEMPTS = 4;
const FIRST_PAUSE_MS = 200;
const LONGEST_PAUSE_MS = 60_000;
const SILENCE_MS = 1000 * (Number(process.env.IMAGEGATE_HTTP_TIMEOUT) || 30);
const TRANSFER_MS = 600_000;
const MAX_REDIRECTS = 10;
const REDIRECTS = new Set([301, 302, 303, 307, 308]);
const PASSING_STATUSES = new Set([408, 429, 500, 502, 503, 504]);
const PASSING_ERRORS = new Set(['ECONNRESET', 'EPIPE', 'UND_ERR_SOCKET']);
const HOST_ERRORS = /^(ECONNREFUSED|E(HOST|NET)UNREACH|ENOTFOUND|EAI_AGAIN|UND_ERR_(CONNECT|HEADERS)_TIMEOUT)$/;

const hosts = new Map<string, Host>();

export const codeOf = (error: unknown): string => String((error as NodeJS.ErrnoException | undefined)?.code ?? '');

async function exchange(url: URL, options: RequestOptions): Promise<Response> {
  const { method = 'GET', form, maxBytes = LIMITS.fileBytes } = options;
  const { statusCode, headers, body } = await dispatcherFor(url, options.tls).request({
    origin: url.origin,
    path: url.pathname + url.search,
    method,
    headers: {
      'user-agent': 'imagegate',
      accept: options.accept,
      authorization: options.authorization,
      'accept-encoding': options.compressed ? 'gzip' : undefined,
      'content-type': form && 'application/x-www-form-urlencoded',
    },
    body: form?.toString(),
    // Unless told, undici gives up a connection after each HEAD.
    reset: false,
    headersTimeout: SILENCE_MS,
    bodyTimeout: SILENCE_MS,
    signal: AbortSignal.timeout(TRANSFER_MS),
  });
  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of body as AsyncIterable<Buffer>) {
    size += chunk.length;
    if (size > maxBytes) throw new Error(`its answer is larger than ${showBytes(maxBytes)}`);
    chunks.push(chunk);
  }
  const header = (name: string) => headers[name]?.toString();
  const bytes = Buffer.concat(chunks);
  const packed = options.compressed && header('content-encoding') === 'gzip';
  return {
    url,
    status: statusCode,
    header,
    body: packed ? zlib.gunzipSync(bytes, { maxOutputLength: maxBytes }) : bytes,
  };
}

/** `Retry-After` is a number of seconds or a date. */
function askedPause(response: Response): number | undefined {
  const text = response.header('retry-after') ?? '';
  const pause = /^\d+$/.test(text) ? Number(text) * 1000 : Date.parse(text) - Date.now();
  return Number.isNaN(pause) ? undefined : pause;
}

function unreachable(url: URL, cause: unknown): Error {
  const code = codeOf(cause);
  const reason = code.endsWith('_TIMEOUT') ? 'it did not answer in time' : messageOf(cause) || code;
  const advice = /CERT|SIGNATURE/.test(code) ? ' (name a private authority in NODE_EXTRA_CA_CERTS)' : '';
  return new Error(`the request to ${url.host} failed: ${reason.trim()}${advice}`, { cause });
}

async function persist(url: URL, options: RequestOptions, host: Host): Promise<Response> {
  for (let attempt = 1; ; attempt++) {
    while (!host.failure && Date.now() < host.pausedUntil) await sleep(host.pausedUntil - Date.now());
    if (host.failure) throw host.failure;
    try {
      const response = await exchange(url, options);
      if (!PASSING_STATUSES.has(response.status)) return response;
      const pause = askedPause(response);
      if (attempt === ATTEMPTS || (pause ?? 0) > LONGEST_PAUSE_MS) {
        if (response.status === 429 || pause !== undefined) host.failure = refusal(response);
        return response;
      }
      host.pausedUntil = Math.max(host.pausedUntil, Date.now() + (pause ?? 0));
    } catch (error) {
      if (HOST_ERRORS.test(codeOf(error))) host.failure = unreachable(url, error);
      if (attempt === ATTEMPTS || !PASSING_ERRORS.has(codeOf(error))) throw unreachable(url, error);
    }
    await sleep(FIRST_PAUSE_MS * 2 ** (attempt - 1));
  }
}

/** Follows redirects, and tries again after failures that tend to pass. Throws only when there is no answer. */
export async function request(address: string, options: RequestOptions = {}): Promise<Response> {
  const first = checkedUrl(address);
  const { authorization, tls, form, ...anonymous } = options;
  let url = first;
  for (let hops = 0; hops <= MAX_REDIRECTS; hops++) {
    const host = remember(hosts, url.origin, () => ({ limit: pLimit(REQUESTS_PER_HOST), pausedUntil: 0 }));
    const response = await host.limit(persist, url, url.origin === first.origin ? options : anonymous, host);
    const location = response.header('location');
    if (!REDIRECTS.has(response.status) || location === undefined) return response;
    url = onwardUrl(location, url);
  }
  throw new Error(`${first.host} redirects without end`);
}

/** Names the host alone: a path or query can hold a signed token, and a body anything at all. */
export function refusal({ url, status }: Response): Error {
  const advice = status === 401 || status === 403 ? ' (it needs a login, or does not have this)' : '';
  return new Error(`${url.host} answered ${[status, STATUS_CODES[status]].join(' ').trim()}${advice}`);
}

export function bodyOf(response: Response): Buffer {
  if (response.status !== 200) throw refusal(response);
  return response.body;
}

export function jsonOf(response: Response): unknown {
  const text = bodyOf(response).toString();
  try {
    return JSON.parse(text);
  } catch {
    throw new Error(`${response.url.host} did not answer in JSON`);
  }
}

export const download = async (url: string, options?: RequestOptions): Promise<Buffer> =>
  bodyOf(await request(url, options));
