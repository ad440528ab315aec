import type { Path } from '../../model/place.ts';
import { type Mapping, stringAt } from '../../model/resource.ts';
import { pathsMatching } from './fields.ts';

export type Role =
  /** A file of resources, or a folder with a kustomization. */
  | 'resource'
  | 'component'
  /** Configurations of built-in plugins: inline, in a file, or built from a folder. */
  | 'plugin'
  | 'yaml'
  /** A generator's input, which is passed on byte for byte. */
  | 'data';

/** A field that makes Kustomize load something. */
export interface Reference {
  role: Role;
  path: Path;
  /** The path or URL, or the YAML itself if `inline`. */
  location: string;
  inline: boolean;
  /** The key under which a generator stores the file. */
  key?: string;
}

type Fields = Record<string, Role>;

const generatorFields = (prefix: string): Fields => ({
  [`${prefix}files.*`]: 'data',
  [`${prefix}envs.*`]: 'data',
  [`${prefix}env`]: 'data',
});

const KUSTOMIZATION: Fields = {
  'resources.*': 'resource',
  'bases.*': 'resource',
  'components.*': 'component',
  'generators.*': 'plugin',
  'transformers.*': 'plugin',
  'validators.*': 'plugin',
  'crds.*': 'yaml',
  'configurations.*': 'yaml',
  'openapi.path': 'yaml',
  'patches.*.path': 'yaml',
  'patchesJson6902.*.path': 'yaml',
  'patchesStrategicMerge.*': 'yaml',
  'replacements.*.path': 'yaml',
  ...generatorFields('configMapGenerator.*.'),
  ...generatorFields('secretGenerator.*.'),
};

/** The same for every built-in plugin, since each ignores the fields that are not its own. */
const PLUGIN: Fields = {
  path: 'yaml',
  'paths.*': 'yaml',
  'replacements.*.path': 'yaml',
  targetFilePath: 'data',
  ...generatorFields(''),
};

const MAY_BE_INLINE = /^(generators|transformers|validators|patchesStrategicMerge|paths)\./;

/** The `key=path` of a generator's file. */
function keyed(source: string): Pick<Reference, 'key' | 'location'> {
  const equals = source.indexOf('=');
  if (equals === -1) return { key: source.slice(source.lastIndexOf('/') + 1), location: source };
  return { key: source.slice(0, equals), location: source.slice(equals + 1) };
}

const referencesIn = (data: Mapping, fields: Fields): Reference[] =>
  Object.entries(fields).flatMap(([pattern, role]) =>
    pathsMatching(data, pattern).flatMap((path) => {
      const location = stringAt(data, ...path);
      if (!location) return [];
      const inline = MAY_BE_INLINE.test(pattern) && /^\s*\{|\n/.test(location);
      return [{ role, path, location, inline, ...(pattern.endsWith('files.*') && keyed(location)) }];
    }),
  );

export const kustomizationReferences = (data: Mapping): Reference[] => referencesIn(data, KUSTOMIZATION);

export const pluginReferences = (data: Mapping): Reference[] => referencesIn(data, PLUGIN);

export const mayBeFolder = ({ role }: Reference): boolean => role !== 'yaml' && role !== 'data';
