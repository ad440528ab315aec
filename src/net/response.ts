import { STATUS_CODES } from 'node:http';

export interface Response {
  /** After redirects. */
  url: URL;
  status: number;
  header(name: string): string | undefined;
  body: Buffer;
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
