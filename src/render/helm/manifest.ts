import type { Place } from '../../model/place.ts';
import { isMapping, listAt, type Mapping, stringAt, valueAt } from '../../model/resource.ts';
import type { Tree } from '../../model/tree.ts';
import { childOf } from '../../repo/paths.ts';
import { spotIn } from '../../yaml/locate.ts';
import { parseIn } from '../../yaml/parse.ts';

export interface Dependency {
  name: string;
  alias?: string;
  /** A version or a range. */
  version: string;
  /** The version that the lock file pins. */
  locked?: string;
  repository: string;
  /** What `import-values` copies from its values into the parent's. */
  imports: { child: string[]; parent: string[] }[];
  place(): Place;
}

/** What Chart.yaml says, with the files that go with it. */
export interface Manifest {
  name: string;
  version: string;
  appVersion: string;
  library: boolean;
  dependencies: Dependency[];
}

export const LOCAL = 'file://';

function readMapping(tree: Tree, file: string): Mapping {
  const data = tree.isFile(file) ? parseIn(file, tree.text(file)) : undefined;
  return isMapping(data) ? data : {};
}

/** Helm takes a number where it wants a string. */
const textAt = (data: unknown, key: string): string => String(valueAt(data, [key]) ?? '');

function dependenciesIn(tree: Tree, file: string, data: Mapping, lockFile: string): Dependency[] {
  const declared = listAt(data, 'dependencies');
  const pins = declared.length === 0 ? [] : listAt(readMapping(tree, lockFile), 'dependencies');
  return declared.map((entry, index) => {
    const [name, repository] = [textAt(entry, 'name'), textAt(entry, 'repository')];
    const pin = [pins[index], ...pins].find(
      (other) => textAt(other, 'name') === name && textAt(other, 'repository') === repository,
    );
    return {
      name,
      repository,
      alias: stringAt(entry, 'alias') || undefined,
      version: textAt(entry, 'version'),
      locked: textAt(pin, 'version') || undefined,
      imports: listAt(entry, 'import-values').map((each) => ({
        child: (stringAt(each, 'child') ?? `exports.${each}`).split('.'),
        parent: (stringAt(each, 'parent') ?? '').split('.').filter(Boolean),
      })),
      place: () => spotIn(file, tree.text(file), 0, ['dependencies', index]),
    };
  });
}

export function readManifest(tree: Tree, dir: string): Manifest {
  const [file, legacy] = [childOf(dir, 'Chart.yaml'), childOf(dir, 'requirements.yaml')];
  const data = readMapping(tree, file);
  return {
    name: textAt(data, 'name'),
    version: textAt(data, 'version'),
    appVersion: textAt(data, 'appVersion'),
    library: data.type === 'library',
    dependencies: tree.isFile(legacy)
      ? dependenciesIn(tree, legacy, readMapping(tree, legacy), childOf(dir, 'requirements.lock'))
      : dependenciesIn(tree, file, data, childOf(dir, 'Chart.lock')),
  };
}

/** The manifest, if it holds `word` and can be read. For planning, which leaves what is broken to the render. */
export function manifestWith(tree: Tree, dir: string, word: string): Manifest | undefined {
  try {
    const files = ['Chart.yaml', 'requirements.yaml'].map((name) => childOf(dir, name));
    return files.some((file) => tree.isFile(file) && tree.text(file).includes(word))
      ? readManifest(tree, dir)
      : undefined;
  } catch {
    return undefined;
  }
}
