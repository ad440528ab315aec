import type { Locator } from '../model/place.ts';
import { type Claimed, showResource } from '../model/resource.ts';
import type { ChartSpec, Declaration } from '../model/target.ts';
import { RenderError } from '../system/errors.ts';

/** What an object deploys cannot be told from the repository. The message gives the cause and the remedy. */
export class Unknowable extends RenderError {
  constructor(
    message: string,
    /** `at` is the field to blame. `reads` are the paths whose change could make it known. */
    readonly clues: { at?: Locator; reads?: string[]; chart?: string } = {},
  ) {
    super(message);
  }
}

export const WAIVE = 'waive this with an entry in the policy\'s "exceptions"';
export const DECLARE_OR_WAIVE = `List what it deploys in the policy's "targets", and ${WAIVE}`;

export type Heading = Required<Pick<Declaration, 'name' | 'at'>>;
export type Content = Omit<Declaration, keyof Heading>;

export const headingOf = (object: Claimed): Heading => ({ name: showResource(object), at: object.locate });

/** The declaration that reports why `error` stopped the reading of an object. Faults of the program pass through. */
function unknownFrom(heading: Heading, error: unknown): Declaration {
  if (!(error instanceof RenderError)) throw error;
  const {
    at = heading.at,
    reads,
    chart,
  }: Unknowable['clues'] = error instanceof Unknowable ? error.clues : { reads: error.place && [error.place.file] };
  // The finding names the object already.
  const reason = error.message.replace(` of ${heading.name} `, ' ');
  return { name: heading.name, at, reads, spec: { kind: 'unknown', reason, chart } };
}

export async function orUnknown(heading: Heading, declare: () => Promise<Declaration[]>): Promise<Declaration[]> {
  try {
    return await declare();
  } catch (error) {
    return [unknownFrom(heading, error)];
  }
}

/** A release whose settings cannot be read still installs its chart, which is then not judged with its defaults. */
export async function installing<T>(
  { chart, checkout }: Pick<ChartSpec, 'chart' | 'checkout'>,
  read: () => Promise<T> | T,
): Promise<T> {
  try {
    return await read();
  } catch (error) {
    if (error instanceof Unknowable && typeof chart === 'string' && !checkout) error.clues.chart = chart;
    throw error;
  }
}

export function alsoReading(declaration: Declaration, reads: string[]): Declaration {
  return { ...declaration, reads: [...(declaration.reads ?? []), ...reads] };
}
