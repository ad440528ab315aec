import pLimit, { type LimitFunction } from 'p-limit';
import type { Name } from '../images/name.ts';
import { REQUESTS_PER_HOST } from '../net/host.ts';
import { refusal } from '../net/response.ts';
import { remember } from '../system/collections.ts';
import { messageOf } from '../system/errors.ts';
import { registryAt } from './client.ts';

export type Answer = { state: 'present' | 'missing' } | { state: 'unknown'; reason: string };

const answers = new Map<string, Promise<Answer>>();
/** A token is fetched when its image's turn comes: fetched any earlier, it could expire in the queue. */
const turns = new Map<string, LimitFunction>();

async function ask(host: string, repository: string, reference: string): Promise<Answer> {
  try {
    const response = await registryAt(host).findManifest(repository, reference);
    if (response.status === 404) return { state: 'missing' };
    if (response.status !== 200) throw refusal(response);
    // A proxy's login page, or a web site, answers 200 for anything.
    if (response.header('content-type')?.startsWith('text/html')) {
      throw new Error(`${response.url.host} answered with a web page, not a manifest`);
    }
    return { state: 'present' };
  } catch (error) {
    return { state: 'unknown', reason: messageOf(error) };
  }
}

/** Whether the registry has an image. It is asked once, however the name is spelled. A digest beats a tag. */
export function lookUp({ registry, path, tag = 'latest', digest }: Name): Promise<Answer> {
  const reference = digest ?? tag;
  const inTurn = remember(turns, registry, () => pLimit(REQUESTS_PER_HOST));
  return remember(answers, `${registry}/${path} ${reference}`, () => inTurn(ask, registry, path, reference));
}
