import { lineageOf } from './paths.ts';

/** Files and folders, each standing for all below it. */
export class PathSet {
  readonly #paths = new Set<string>();
  readonly #above = new Set<string>();

  constructor(paths: Iterable<string> = []) {
    this.add(paths);
  }

  add(paths: Iterable<string>): void {
    for (const path of paths) {
      this.#paths.add(path);
      for (const dir of lineageOf(path)) this.#above.add(dir);
    }
  }

  /** Whether one of `paths` is, holds or lies in one of the set's. */
  overlaps(paths: string[]): boolean {
    if (this.#paths.size === 0) return false;
    return paths.some((path) => this.#above.has(path) || lineageOf(path).some((dir) => this.#paths.has(dir)));
  }
}
