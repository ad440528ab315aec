import type { Tree } from '../../model/tree.ts';
import { inside } from '../../repo/paths.ts';
import { RenderError } from '../../system/errors.ts';
import { LIMITS, showBytes } from '../../system/limits.ts';
import { vetted } from './vet.ts';

/** A call whose path is written out, and so can be answered from the repository before Helmfile runs. */
const FILE_CALL =
  /(?<![\w.$])(?:tpl\s{0,40}\(\s{0,40}readFile +"(?<template>[^"\\\n]+)"\s{0,40}\)|(?<name>readFile|isFile|isDir) +"(?<path>[^"\\\n]+)")/g;

/** Every byte is escaped, so no text of a file can become code, wherever the call stood. */
const literal = (text: string): string => `"${Buffer.from(text).toString('hex').replace(/../g, '\\x$&')}"`;

/** Reads templates for one state, with the files that they ask for put in. */
export class Templates {
  #inlined = 0;

  constructor(
    private readonly tree: Tree,
    private readonly variables: Record<string, string>,
  ) {}

  /** `dir` is where the template's paths start. `above` are the templates that gave it to `tpl`. */
  read(file: string, dir: string, above: string[] = []): string {
    const answer = ({ template, name, path = template ?? '' }: Record<string, string | undefined>): string => {
      const found = inside(dir, path);
      // The call may be in a branch that is not taken.
      const failure = (why: string) => `${name ? '' : 'tpl '}(fail ${literal(`${path} ${why}`)})`;
      if (found === undefined) return failure('is not in this repository');
      if (name === 'isFile' || name === 'isDir') return `(${this.tree[name](found)})`;
      if (!this.tree.isFile(found)) return failure('does not exist');
      if (name) return this.#text(this.tree.text(found), file);
      const lineage = [...above, file];
      if (lineage.includes(found)) return failure('is given to tpl by itself');
      return `tpl ${this.#text(this.read(found, dir, lineage), file)}`;
    };
    return vetted(this.tree.text(file), file, this.variables, { pattern: FILE_CALL, answer });
  }

  #text(text: string, file: string): string {
    this.#inlined += text.length;
    if (this.#inlined <= LIMITS.documentBytes) return `(print ${literal(text)})`;
    throw new RenderError(`${file} reads more than ${showBytes(LIMITS.documentBytes)}`, { file, line: 1, column: 1 });
  }
}
