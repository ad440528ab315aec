import { LRUCache } from 'lru-cache';
import type { Tree } from '../model/tree.ts';
import { compareText, remember } from '../system/collections.ts';
import { keepHeapSmall } from '../system/engine.ts';
import { messageOf, RenderError } from '../system/errors.ts';
import { LIMITS } from '../system/limits.ts';
import { KEPT_CHARACTERS } from '../system/per-text.ts';
import { decodeText } from '../yaml/text.ts';
import { childOf, dirOf, inside, isWithin } from './paths.ts';
import { diskStore, EMPTY_STORE, type Kind, overlayStore, replacedBy, type Store } from './stores.ts';

/** Where a path leads once links are followed. A link that leads nowhere safe stays a link. */
interface Destination {
  path: string;
  kind: Kind | undefined;
}

const MAX_LINKS = 40;

const failAt = (file: string, cause: string) => new RenderError(`${file} ${cause}`, { file, line: 1, column: 1 });

export class StoreTree implements Tree {
  readonly #destinations = new Map<string, Destination>();
  readonly #texts = new LRUCache<string, string>({
    maxSize: KEPT_CHARACTERS,
    sizeCalculation: (text) => Math.min(KEPT_CHARACTERS / 2, text.length + 1),
    memoMethod: (file) => decodeText(this.bytes(file)),
    // Only a large run reads more than is kept.
    dispose: () => keepHeapSmall(),
  });

  constructor(
    readonly store: Store,
    readonly foreign: boolean,
  ) {}

  resolve(path: string): Destination {
    return remember(this.#destinations, path, () => {
      const normal = inside('.', path);
      return normal === undefined ? { path, kind: undefined } : this.#walk(normal.split('/'));
    });
  }

  #walk(steps: string[]): Destination {
    let here: Destination = { path: '.', kind: 'dir' };
    let firstLink: Destination | undefined;
    let links = 0;
    for (let step = steps.shift(); step !== undefined; step = steps.shift()) {
      if (step === '' || step === '.') continue;
      if (step === '..' && here.path === '.') return firstLink!;
      const kind: Kind | undefined =
        here.kind !== 'dir' ? undefined : step === '..' ? 'dir' : this.#entries(here.path).get(step);
      const next: Destination = { path: step === '..' ? dirOf(here.path) : childOf(here.path, step), kind };
      if (kind !== 'link') {
        here = next;
        continue;
      }
      firstLink ??= next;
      const target = this.store.read(next.path, kind).toString();
      if (target.startsWith('/') || ++links > MAX_LINKS) return firstLink;
      steps.unshift(...target.split('/'));
    }
    return here;
  }

  #entries(dir: string): ReadonlyMap<string, Kind> {
    return this.#reading(dir, () => this.store.entries(dir));
  }

  #reading<T>(path: string, read: () => T): T {
    try {
      return read();
    } catch (error) {
      if (!(error instanceof Error && 'syscall' in error)) throw error;
      throw failAt(path, `cannot be read: ${messageOf(error).split(',')[0]}`);
    }
  }

  /** A link that cannot be followed counts as a file, so that it is read and the reason is told. */
  isFile(path: string): boolean {
    const { kind } = this.resolve(path);
    return kind === 'file' || kind === 'link';
  }

  realPath(path: string): string {
    return this.resolve(path).path;
  }

  isDir(path: string): boolean {
    return this.resolve(path).kind === 'dir';
  }

  children(dir: string): string[] {
    return this.isDir(dir) ? [...this.#entries(this.resolve(dir).path).keys()].toSorted(compareText) : [];
  }

  filesBelow(dir: string): string[] {
    const files: string[] = [];
    let visited = 0;
    const visit = (named: string, real: string, above: string[]) => {
      for (const [name, kind] of this.#entries(real)) {
        if (++visited > LIMITS.filesBelow) throw failAt(dir, `holds more than ${LIMITS.filesBelow} files`);
        const path = childOf(real, name);
        const child = kind === 'link' ? this.resolve(path) : { path, kind };
        if (child.kind !== 'dir') files.push(childOf(named, name));
        else if (!above.some((outer) => isWithin(outer, child.path))) {
          visit(childOf(named, name), child.path, [...above, child.path]);
        }
      }
    };
    const { path, kind } = this.resolve(dir);
    if (kind === 'dir') visit(inside('.', dir)!, path, [path]);
    return files.toSorted(compareText);
  }

  bytes(file: string): Buffer {
    const { path, kind } = this.resolve(file);
    if (kind === 'link') throw failAt(path, 'is a symbolic link that leads out of the repository, or in a circle');
    if (kind !== 'file') throw new RenderError(`${file} ${kind ? 'is a folder, not a file' : 'does not exist'}`);
    return this.#reading(file, () => this.store.read(path, kind));
  }

  text(file: string): string {
    return this.#texts.memo(file);
  }

  onDisk(named: string): string | undefined {
    const { path, kind } = this.resolve(named);
    const location = this.store.location(path);
    return location && (kind === 'file' || (kind === 'dir' && !this.#holdsLink(path))) ? location : undefined;
  }

  /** The root is never handed over, since a tool would read its `.git` too. */
  #holdsLink(dir: string): boolean {
    return (
      dir === '.' ||
      [...this.#entries(dir)].some(
        ([name, kind]) => kind === 'link' || (kind === 'dir' && this.#holdsLink(childOf(dir, name))),
      )
    );
  }
}

const workingTrees = new Map<string, StoreTree>();

/** The files that the user edits. A run reads them once, however often it checks and reports. */
export const workingFiles = (root: string): StoreTree =>
  remember(workingTrees, root, () => new StoreTree(diskStore(root), false));

export const folderTree = (absoluteDir: string): Tree => new StoreTree(diskStore(absoluteDir), true);

export const memoryTree = (files: Map<string, Buffer>): Tree =>
  new StoreTree(overlayStore(EMPTY_STORE, replacedBy(files)), true);
