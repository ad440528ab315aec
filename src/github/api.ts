import { setTimeout as sleep } from 'node:timers/promises';
import { getOctokit } from '@actions/github';
import { stringAt, valueAt } from '../model/resource.ts';
import { clip } from '../report/plain.ts';
import { once } from '../system/collections.ts';
import { messageOf } from '../system/errors.ts';
import { hashOf } from '../system/hash.ts';
import type { Event } from './event.ts';
import type { Inputs } from './inputs.ts';

export type Api = ReturnType<typeof connect>;

/** A comment or an issue. */
interface Post {
  body?: string | null;
  user: { login: string } | null;
}

/** GitHub refuses a body of more than 65,536 characters. */
export const BODY_BYTES = 65_000;
const RETRIES = 2;
const REQUEST_SECONDS = 20;
/** A longer wait would hold up a required check for the sake of a comment. */
const LONGEST_WAIT_SECONDS = 15;
const WORKFLOW_LOGIN = 'github-actions[bot]';

const statusOf = (error: unknown): number => Number(valueAt(error, ['status']));
const headerOf = (error: unknown, name: string) => stringAt(error, 'response', 'headers', name);

/** How long GitHub asks to be left alone; undefined if the error is not a rate limit. */
function rateLimitSeconds(error: unknown): number | undefined {
  if (![403, 429].includes(statusOf(error))) return undefined;
  const after = headerOf(error, 'retry-after');
  if (after !== undefined) return Number(after);
  if (headerOf(error, 'x-ratelimit-remaining') === '0') {
    return Number(headerOf(error, 'x-ratelimit-reset')) - Date.now() / 1000;
  }
  return statusOf(error) === 429 || /rate limit/i.test(messageOf(error)) ? 60 : undefined;
}

function explained(error: unknown, permission: string): Error {
  const said = `${statusOf(error)}: ${clip(messageOf(error), 200)}`;
  if (rateLimitSeconds(error) !== undefined) return new Error(`GitHub's rate limit was reached (${said}).`);
  if (![401, 403, 404].includes(statusOf(error))) return new Error(`The request to GitHub failed (${said}).`);
  return new Error(`GitHub refused (${said}). The job needs \`${permission}\`, which a run from a fork never gets.`);
}

/** `permission` is what the workflow must grant, for the message when it has not. */
export function connect({ token, directory, check }: Inputs, event: Event, permission: string) {
  if (check.offline) throw new Error('The input offline forbids calls to GitHub.');
  if (!token) throw new Error('The input token is empty.');
  const [owner = '', repo = ''] = event.repository?.split('/') ?? [];
  const octokit = getOctokit(token);

  octokit.hook.wrap('request', async (request, options) => {
    for (let tries = 0; ; tries++) {
      try {
        options.request = { ...options.request, signal: AbortSignal.timeout(REQUEST_SECONDS * 1000) };
        return await request(options);
      } catch (error) {
        // A POST that failed on the server may have been carried out, and would be there twice.
        const repeatable = statusOf(error) >= 500 && options.method !== 'POST' && !options.request.signal?.aborted;
        const seconds = rateLimitSeconds(error) ?? (repeatable ? tries + 0.5 : Infinity);
        if (tries === RETRIES || !(seconds <= LONGEST_WAIT_SECONDS)) throw explained(error, permission);
        await sleep(Math.max(seconds, 0) * 1000);
      }
    }
  });

  /** REST cannot tell an app's token its own name. */
  const ownLogin = once(() =>
    octokit.graphql('{ viewer { login } }').then(
      (answer) => stringAt(answer, 'viewer', 'login'),
      () => undefined,
    ),
  );

  /** Anyone can paste the marker into a comment, so the author counts too. */
  async function isOwn({ body, user }: Post, marker: string): Promise<boolean> {
    if (!user || !body?.startsWith(marker)) return false;
    return user.login === WORKFLOW_LOGIN || user.login === (await ownLogin());
  }

  async function findOwn<T extends Post>(pages: AsyncIterable<{ data: T[] }>, marker: string): Promise<T | undefined> {
    for await (const { data } of pages) {
      for (const post of data) if (await isOwn(post, marker)) return post;
    }
    return undefined;
  }

  /** The hidden first line of a post. Steps that check different parts of a repository keep separate posts. */
  const marker = (kind: string, ...keys: unknown[]): string =>
    `<!-- imagegate:${kind}:${hashOf([directory, check.paths, check.config, ...keys]).slice(0, 12)} -->`;

  return { rest: octokit.rest, paginate: octokit.paginate, repo: { owner, repo }, isOwn, findOwn, marker };
}
