/** Keys and list indexes that lead to a YAML node. */
export type Path = readonly (string | number)[];

/** A position in a file of the repository. Lines and columns start at 1. */
export interface Place {
  file: string;
  line: number;
  column: number;
}

export interface Related extends Place {
  message: string;
}

/** A YAML node that an edit can change or create. */
export interface Address {
  file: string;
  /** Index among the file's `---` separated documents. */
  document: number;
  path: Path;
}

export interface Spot extends Place {
  /** False when the node is not written there, and this is the nearest thing that is. */
  exact: boolean;
  /** The text of an unquoted scalar that YAML did not read as a string, such as `1.20`. */
  written?: string;
  /** Where the node is, or would be added. Absent where no edit is safe, as in a template. */
  address?: Address;
}

/**
 * Finds where a person wrote the node at `path`, whatever rendered it. A path may lead on into YAML held in a string.
 * `within` narrows a long scalar to the line of that text, which starts at `offset` of the scalar's value.
 * Locating can cost a render, so it is asked for only when there is something to report.
 */
export type Locator = (path: Path, within?: { text: string; offset?: number }) => Promise<Spot>;

export const below =
  (locate: Locator, prefix: Path): Locator =>
  (path, within) =>
    locate([...prefix, ...path], within);

/** A locator for data that one node stands for, such as a `--set` parameter. */
export const pinned =
  (locate: Locator, path: Path): Locator =>
  () =>
    locate(path);

export const placeOf = ({ file, line, column }: Place): Place => ({ file, line, column });

export const showPath = (path: Path): string =>
  path.map((step, index) => (typeof step === 'number' ? `[${step}]` : index === 0 ? step : `.${step}`)).join('');

export type Edit = Address &
  (
    | { action: 'set'; value: string }
    | { action: 'remove' }
    /** Adds a mapping to the list at `path`, which need not exist yet. */
    | { action: 'append'; value: Record<string, string> }
    /** Changes text inside a scalar, such as one flag; with an empty path, anywhere in the file. */
    | { action: 'replace'; from: string; to: string }
  );
