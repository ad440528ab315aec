import type { Place } from '../model/place.ts';
import type { Remedy } from '../model/record.ts';

/** There can be no verdict: exit code 2. The message gives the cause and the remedy. */
export class NoVerdict extends Error {}

/** One target cannot be read or rendered. It becomes `render-failed`, and the others are still judged. */
export class RenderError extends Error {
  constructor(
    message: string,
    readonly place?: Place,
    readonly remedy?: Remedy,
  ) {
    super(message);
  }
}

export const messageOf = (error: unknown): string => (error instanceof Error ? error.message : String(error));

export const NO_VERDICT = 2;

/** The stack is shown only for a fault of our own, not for bad input or a full disk. */
export function describeCrash(error: unknown): string {
  const expected =
    !(error instanceof Error) || error instanceof NoVerdict || error instanceof RenderError || 'syscall' in error;
  return expected ? messageOf(error) : `an internal error, which is worth reporting:\n${error.stack}`;
}
