import zlib from 'node:zlib';
import { LIMITS, showBytes } from '../system/limits.ts';
import { dispatcherFor, type TlsFiles } from './connection.ts';
import type { Response } from './response.ts';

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

const SILENCE_MS = 1000 * (Number(process.env.IMAGEGATE_HTTP_TIMEOUT) || 30);
const TRANSFER_MS = 600_000;

/** One request, and its whole answer. */
export async function exchange(url: URL, options: RequestOptions): Promise<Response> {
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
