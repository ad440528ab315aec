import { below, type Locator } from '../../model/place.ts';
import { isMapping } from '../../model/resource.ts';
import { RenderError } from '../../system/errors.ts';
import { parseIn } from '../../yaml/parse.ts';
import { withCanonicalFields, type Written } from './fields.ts';
import { kustomizationNames } from './file.ts';
import { fileIn, locatorIn, type Site } from './mount.ts';

export interface Kustomization extends Written {
  /** Absent when it is generated, or lies in a foreign tree: nobody can edit it. */
  file?: string;
  /** The text of that file. */
  text?: string;
  /** Leads to the list to which a further `images` entry is best added. */
  newEntries?: Locator;
  /** The `images` entries that a GitOps object has put in or changed. */
  edited?: unknown[];
  /** The file's entries whose `newName` is lost, since a GitOps object has put one with none in their place. */
  erased?: Written[];
}

export const kustomizationFiles = ({ mount, dir }: Site): string[] =>
  kustomizationNames(dir).flatMap((name) => fileIn(mount, name) ?? []);

export function readKustomization(site: Site): Kustomization | undefined {
  const [file, second] = kustomizationFiles(site);
  if (file === undefined) return undefined;
  const start = { file, line: 1, column: 1 };
  if (second !== undefined) throw new RenderError(`Kustomize refuses a folder with both ${file} and ${second}`, start);

  const text = site.mount.tree.text(file);
  const data = parseIn(file, text) ?? {};
  if (!isMapping(data)) throw new RenderError(`${file} must be a mapping of fields such as resources`, start);
  const written = withCanonicalFields({ data, locate: locatorIn(site.mount, file) });
  return site.mount.tree.foreign ? written : { ...written, file, text, newEntries: below(written.locate, ['images']) };
}
