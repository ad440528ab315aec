import { minimatch } from 'minimatch';
import { embeddedMapping } from '../../gitops/data.ts';
import type { Field } from '../../gitops/field.ts';
import { fixedPart } from '../../gitops/listing.ts';
import { withStandIns } from '../../gitops/stand-ins.ts';
import type { Tree } from '../../model/tree.ts';
import { childOf, dirOf, inside, nameOf } from '../../repo/paths.ts';
import { Templates } from './templates.ts';

export const isTemplate = (file: string): boolean => file.endsWith('.gotmpl');

/** The first of `holders` that has a `missingFileHandler` decides. */
export const mayBeMissing = (...holders: Field[]): boolean =>
  (holders.map((holder) => holder.get('missingFileHandler').text()).find(Boolean) ?? 'Error') !== 'Error';

/**
 * The files that Helmfile is given for one state. It sees no path that the state wrote: each is resolved here, inside
 * the repository, and the file is copied under a name of our own.
 */
export class Stage {
  readonly files = new Map<string, string>();
  private readonly templates: Templates;

  constructor(
    readonly tree: Tree,
    /** The state file, from whose folder all paths start. */
    readonly file: string,
    readonly variables: Record<string, string>,
  ) {
    this.templates = new Templates(tree, variables);
    this.addHelpers(dirOf(file), '.');
  }

  readTemplate(file: string, dir = dirOf(file)): string {
    return this.templates.read(file, dir);
  }

  pathOf(entry: Field): string {
    const written = entry.required();
    const path = /::|:\/\//.test(written) ? undefined : inside(dirOf(this.file), written);
    if (path === undefined) throw entry.fault(`is ${written}, which is not in this repository`);
    return path;
  }

  /** The files that a path or glob names. */
  resolve(entry: Field, optional = false): string[] {
    const pattern = this.pathOf(entry);
    const fixed = fixedPart(pattern);
    const candidates = this.tree.isFile(fixed) ? [fixed] : this.tree.filesBelow(fixed);
    const found = candidates.filter((file) => minimatch(file, pattern, { dot: true, noglobstar: true }));
    if (found.length === 0 && !optional) throw entry.fault(`names ${pattern}, which does not exist`, [fixed]);
    return found;
  }

  add(text: string, name = 'file.yaml'): string {
    const staged = `${this.files.size}/${name}`;
    this.files.set(staged, text);
    return staged;
  }

  /** Stages a list of state values, inline or in files. */
  addValues(list: Field, optional = false): string[] {
    return list.list().flatMap((entry) => {
      if (typeof entry.value !== 'string') return this.add(JSON.stringify(entry.mapping()));
      return this.resolve(entry, optional).map((file) => {
        if (file.endsWith('.hcl')) throw entry.fault('is HCL, whose functions can reach outside the repository');
        if (!isTemplate(file)) return this.add(this.tree.text(file));
        const staged = this.add(this.readTemplate(file), nameOf(file).replace(/[^\w.]/g, '-'));
        this.addHelpers(dirOf(file), dirOf(staged));
        return staged;
      });
    });
  }

  /** Stages a list of files that SOPS encrypted, with stand-ins for their values. */
  addSecrets(list: Field, optional: boolean): string[] {
    return list
      .list()
      .flatMap((entry) =>
        this.resolve(entry, optional).map((file) =>
          this.add(JSON.stringify(withStandIns(embeddedMapping(this.tree.text(file), entry)).values)),
        ),
      );
  }

  private addHelpers(from: string, to: string): void {
    for (const name of this.tree.children(from).filter((child) => /^_.*\.tpl$/.test(child))) {
      this.files.set(childOf(to, name), this.readTemplate(childOf(from, name)));
    }
  }
}
