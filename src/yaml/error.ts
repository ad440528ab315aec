import { positionAt } from './lines.ts';

/** The name is not shown, as it may be an unquoted password. */
export const UNKNOWN_ALIAS = 'a value starts with *, but no anchor has that name; quote it';

export class YamlError extends Error {
  readonly line: number;
  readonly column: number;

  constructor(message: string, text: string, offset: number) {
    super(message);
    ({ line: this.line, column: this.column } = positionAt(text, offset));
  }
}

/** A fault at an offset of one document, before it is placed in the whole text. */
export class Fault extends Error {
  constructor(
    message: string,
    readonly offset: number,
  ) {
    super(message);
  }
}
