import { setTimeout as sleep } from 'node:timers/promises';
import pLimit from 'p-limit';
import { messageOf } from '../system/errors.ts';
import { exchange, type RequestOptions } from './exchange.ts';
import { refusal, type Response } from './response.ts';

export const REQUESTS_PER_HOST = 16;
const ATTEMPTS = 4;
const FIRST_PAUSE_MS = 200;
const LONGEST_PAUSE_MS = 60_000;
const TOO_MANY_REQUESTS = 429;
const PASSING_STATUSES = new Set([408, TOO_MANY_REQUESTS, 500, 502, 503, 504]);
const PASSING_ERRORS = new Set(['ECONNRESET', 'EPIPE', 'UND_ERR_SOCKET']);

export const codeOf = (error: unknown): string => String((error as NodeJS.ErrnoException | undefined)?.code ?? '');

/** `Retry-After` is a number of seconds or a date. */
function askedPause(response: Response): number {
  const text = response.header('retry-after') ?? '';
  const pause = /^\d+$/.test(text) ? Number(text) * 1000 : Date.parse(text) - Date.now();
  return pause || 0;
}

function unreachable(url: URL, cause: unknown): Error {
  const code = codeOf(cause);
  const reason = code.endsWith('_TIMEOUT') ? 'it did not answer in time' : messageOf(cause) || code;
  const advice = /CERT|SIGNATURE/.test(code) ? ' (name a private authority in NODE_EXTRA_CA_CERTS)' : '';
  return new Error(`the request to ${url.host} failed: ${reason.trim()}${advice}`, { cause });
}

/** Paces the requests to one origin, and tries again after failures that tend to pass. */
export class Host {
  readonly #limit = pLimit(REQUESTS_PER_HOST);
  /** A `Retry-After` holds back every request, not only the one that got it. */
  #pausedUntil = 0;
  #answers = 0;
  #failuresInARow = 0;
  /** Once the host has failed for good, the requests that still wait fail at once. */
  #failure?: Error;

  send(url: URL, options: RequestOptions): Promise<Response> {
    return this.#limit(async () => {
      for (let attempt = 1; ; attempt++) {
        const answersBefore = this.#answers;
        await this.#pause(attempt);
        const outcome = await exchange(url, options).catch((error: unknown) => unreachable(url, error));
        if (!(outcome instanceof Error || PASSING_STATUSES.has(outcome.status))) {
          this.#answers++;
          this.#failuresInARow = 0;
          return outcome;
        }
        // While a rate limit lets others through, this request's turn will come.
        const throttled = !(outcome instanceof Error) && outcome.status === TOO_MANY_REQUESTS;
        if (throttled && this.#answers > answersBefore) attempt = 1;
        this.#bear(outcome, attempt);
      }
    });
  }

  async #pause(attempt: number): Promise<void> {
    if (attempt > 1) await sleep(FIRST_PAUSE_MS * 2 ** (attempt - 2));
    while (!this.#failure && Date.now() < this.#pausedUntil) await sleep(this.#pausedUntil - Date.now());
    if (this.#failure) throw this.#failure;
  }

  /** Throws unless another attempt is worth making. */
  #bear(outcome: Response | Error, attempt: number): void {
    const [error, pause, passes] =
      outcome instanceof Error
        ? [outcome, 0, PASSING_ERRORS.has(codeOf(outcome.cause))]
        : [refusal(outcome), askedPause(outcome), true];
    if (pause > LONGEST_PAUSE_MS) throw (this.#failure = error);
    this.#pausedUntil = Math.max(this.#pausedUntil, Date.now() + pause);
    if (passes && attempt < ATTEMPTS) return;
    if (++this.#failuresInARow >= REQUESTS_PER_HOST) this.#failure = error;
    throw error;
  }
}
