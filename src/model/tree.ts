/**
 * Files as one revision holds them. Paths are relative to the root, with `/`; the root itself is `.`.
 * Symbolic links are followed while they stay inside. Any other read throws a RenderError that names the cause.
 */
export interface Tree {
  /** True when its files are not the ones that a person would edit: a remote chart, a pinned revision. */
  foreign: boolean;
  isFile(path: string): boolean;
  isDir(path: string): boolean;
  /** Every file at any depth below `dir`, sorted, named from the root. */
  filesBelow(dir: string): string[];
  /** The names of the files and folders directly in `dir`, sorted. */
  children(dir: string): string[];
  /** The path once links are followed. */
  realPath(path: string): string;
  bytes(file: string): Buffer;
  text(file: string): string;
  /** An absolute path, when a tool that reads it there sees just what this tree holds, and meets no link. */
  onDisk(path: string): string | undefined;
}
