import { firstPlaceholder } from '../../images/placeholder.ts';
import { valueAt } from '../../model/resource.ts';
import type { Held } from '../override.ts';
import { Refusal } from '../shape.ts';
import { minorOf, nearestVersion } from '../versions.ts';
import type { KnativeSpec } from './spec.ts';
import tables from './table.json';

/** Maps `Kind/name/…` to an image, or a variable to the ConfigMap key that it reads. */
type Images = Record<string, string>;

interface Table {
  releases: Record<string, Images>;
  /** By minor version, then by the field that switches the part on. */
  parts: Record<string, Record<string, Images>>;
}

interface Container {
  kind: string;
  /** A Job's `generateName`, with its dash, if it has one. */
  workload: string;
  name: string;
}

/** One image of the operator's bundled manifests, and the places that hold it. */
export interface Bundled {
  id: string;
  image: string;
  /** The switch that is off, if the image's part is not installed. */
  off?: string;
  container?: Container;
  /** The name of a caching Image. */
  cached?: string;
  variable?: { container: Container; name: string };
  setting?: { configMap: string; key: string };
}

const tableOf = (kind: string): Table => (tables as Record<string, Table>)[kind] as Table;

/** The release whose table is used, and whether it is the one that `spec.version` asks for. */
export function releaseOf(resource: Held, { version, manifests }: KnativeSpec): { release: string; exact: boolean } {
  const known = Object.keys(tableOf(resource.kind).releases);
  const newest = known.at(-1) as string;
  if (version === '' && manifests.length > 0) {
    throw new Refusal(resource, ['spec', 'manifests'], 'the operator needs spec.version beside spec.manifests');
  }
  if (version === '' || version.toLowerCase() === 'latest') return { release: newest, exact: true };
  if (firstPlaceholder(version)) return { release: newest, exact: false };

  // With its own manifests a version only has to be valid; without, it is the name of a bundled folder.
  const spelling = manifests.length > 0 ? /^v?\d+\.\d+(?:\.\d+(?:[-+][\w.+-]+)?)?$/ : /^\d+\.\d+(?:\.\d+)?$/;
  if (!spelling.test(version)) {
    const reason = `the operator installs nothing for the version "${version}"; write it as "${newest}" or "${minorOf(newest)}"`;
    throw new Refusal(resource, ['spec', 'version'], reason);
  }
  const number = version.replace(/^v/, '');
  const match = known.findLast((release) => release === number || minorOf(release) === number);
  return { release: match ?? nearestVersion(known, number), exact: match !== undefined };
}

function isOn(part: string, spec: KnativeSpec): boolean {
  if (part === 'ingress.istio' && !spec.ingress) return true;
  return valueAt(spec, [...part.split('.'), 'enabled']) === true;
}

function placesOf(id: string): Partial<Bundled> {
  const [kind = '', owner = '', name = '', variable] = id.split('/');
  if (kind === 'Image') return { cached: owner };
  if (kind === 'ConfigMap') return { setting: { configMap: owner, key: name } };
  const container = { kind, workload: owner, name };
  return variable === undefined ? { container } : { variable: { container, name: variable } };
}

/** A ConfigMap key and the variable that reads it are one image, which either can override. */
function bundledOf(images: Images, off?: string): Bundled[] {
  const entries = Object.entries(images);
  const readers = new Map(
    entries.filter(([, value]) => value in images).map(([id, setting]) => [setting, placesOf(id)]),
  );
  return entries
    .filter(([, value]) => !(value in images))
    .map(([id, image]) => ({ id, image, off, ...placesOf(id), ...readers.get(id) }));
}

/** Every image of a release. A part that is switched on replaces what the core has in the same place. */
export function bundleOf(kind: string, release: string, spec: KnativeSpec): Bundled[] {
  const { releases, parts } = tableOf(kind);
  const optional = Object.entries(parts[minorOf(release)] ?? {});
  const installed: Images = Object.assign(
    {},
    releases[release],
    ...optional.filter(([part]) => isOn(part, spec)).map(([, images]) => images),
  );
  const dormant = optional.filter(([part]) => !isOn(part, spec)).flatMap(([part, images]) => bundledOf(images, part));
  return [...bundledOf(installed), ...dormant.filter(({ id }) => !(id in installed))];
}

/** The keys of `spec.registry.override` that reach an image, the strongest first. */
export function overrideKeys({ container, cached, variable }: Bundled): string[] {
  if (container) return [`${container.workload}/${container.name}`, container.name];
  return [cached ?? variable?.name].filter((key) => key !== undefined);
}

/** The keys of `spec.config` that a ConfigMap takes, of which only the first that exists counts. */
export const sectionsOf = (configMap: string): string[] => [configMap, configMap.slice('config-'.length)];

export function describe({ container, cached, variable, setting }: Bundled): string {
  if (setting) return `key ${setting.key} of ConfigMap ${setting.configMap}`;
  if (variable) return `variable ${variable.name} of ${variable.container.kind} ${variable.container.workload}`;
  return container ? `container ${container.name} of ${container.kind} ${container.workload}` : `Image ${cached}`;
}
