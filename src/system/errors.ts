import type { Place } from '../model/place.ts';

/** There can be no verdict: exit code 2. The message gives the cause and the remedy. */
export class NoVerdict extends Error {}

/** One target cannot be read or rendered. It becomes `render-failed`, and the others are still judged. */
export class RenderError extends Error {
  constructor(
    message: string,
    readonly place?: Place,
  ) {
    super(message);
  }
}

export const messageOf = (error: unknown): string => (error instanceof Error ? error.message : String(error));
