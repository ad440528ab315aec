import path from 'node:path';
import { below, type Locator, type Path, placeOf } from '../../model/place.ts';
import { isMapping, listAt, type Mapping, mappingAt, stringAt } from '../../model/resource.ts';
import type { ChartSpec, ValuesLayer } from '../../model/target.ts';
import { inside } from '../../repo/paths.ts';
import { RenderError } from '../../system/errors.ts';
import { nearest } from '../../system/nearest.ts';
import { mappingsIn, type Written } from './fields.ts';
import { fileIn, folderIn, type Site, suppliers } from './mount.ts';
import { isHttp } from './remote.ts';

const FIELDS = `
  name version repo releaseName namespace additionalValuesFiles valuesFile valuesInline valuesMerge includeCRDs skipHooks
  apiVersions kubeVersion nameTemplate skipTests`
  .trim()
  .split(/\s+/);

/** What `helmChartInflationGenerator` calls the fields of `helmCharts`. */
const FORMER_NAMES: Record<string, string> = {
  name: 'chartName',
  version: 'chartVersion',
  repo: 'chartRepoUrl',
  valuesFile: 'values',
  valuesInline: 'valuesLocal',
};

/** A values file behind a URL, which is fetched only for a render. */
export interface RemoteValues {
  url: string;
  at: Locator;
}

export interface ChartUse {
  spec: Omit<ChartSpec, 'values'>;
  values: (ValuesLayer | RemoteValues)[];
  includeCrds: boolean;
  /** The folders in which the chart is used if it is there. */
  homes: string[];
}

function withPresentNames({ data, locate }: Written): Written {
  const renamed = Object.entries(FORMER_NAMES).map(([present, former]) => [present, data[former]]);
  const former = ([field, ...rest]: Path): Path => (field === undefined ? [] : [FORMER_NAMES[field] ?? field, ...rest]);
  return { data: { ...data, ...Object.fromEntries(renamed) }, locate: (at, within) => locate(former(at), within) };
}

/** A kustomization's charts, each with its `chartHome`, as the built-in plugin is configured. */
export function chartsIn(kustomization: Written): Written[] {
  const shared = { chartHome: stringAt(kustomization.data, 'helmGlobals', 'chartHome') };
  return [
    ...mappingsIn(kustomization, 'helmCharts.*'),
    ...mappingsIn(kustomization, 'helmChartInflationGenerator.*').map(withPresentNames),
  ].map(({ data, locate }) => ({ data: { ...shared, namespace: kustomization.data.namespace, ...data }, locate }));
}

/** The kustomization as Kustomize gets it. What is no list of charts stays, for Kustomize to refuse. */
export function withoutCharts(kustomization: Mapping): Mapping {
  const lists = ['helmCharts', 'helmChartInflationGenerator'].filter((field) => Array.isArray(kustomization[field]));
  const rests = lists.map((field) => [field, listAt(kustomization, field).filter((chart) => !isMapping(chart))]);
  return { ...kustomization, ...Object.fromEntries(rests) };
}

/** Kustomize refuses an unknown field. One that is like no known field may be from a later version, and is let pass. */
export async function refuseMisspeltCharts(kustomization: Written): Promise<void> {
  for (const { data, locate } of mappingsIn(kustomization, 'helmCharts.*')) {
    const misspelt = Object.keys(data).find((field) => (nearest(field, FIELDS) ?? field) !== field);
    if (misspelt === undefined) continue;
    const message = `A chart has no field ${misspelt}. Did you mean ${nearest(misspelt, FIELDS)}?`;
    throw new RenderError(message, placeOf(await locate([misspelt])));
  }
}

function confined({ dir }: Site, location: string): string {
  const file = inside(dir, location);
  if (file === undefined) throw new RenderError(`${location} lies outside the repository`);
  return file;
}

function valuesOf({ data, locate }: Written, site: Site): ChartUse['values'] {
  const fileAt = (...at: Path): ChartUse['values'] => {
    const location = stringAt(data, ...at);
    if (!location) return [];
    if (isHttp(location)) return [{ url: location, at: below(locate, at) }];
    const file = confined(site, location);
    return [{ file: fileIn(site.mount, file) ?? file, checkout: site.mount.checkout }];
  };
  const inline = { data: mappingAt(data, 'valuesInline'), at: below(locate, ['valuesInline']) };
  const further = listAt(data, 'additionalValuesFiles').flatMap((_, index) => fileAt('additionalValuesFiles', index));
  const file = fileAt('valuesFile');

  if (Object.keys(inline.data).length === 0) return [inline, ...file, ...further];
  if (data.valuesMerge === 'replace') return [inline, ...further];
  if (data.valuesMerge !== 'merge') return [...file, inline, ...further];
  return [inline, ...(file.length > 0 ? file : [{ chartFile: 'values.yaml', optional: true }]), ...further];
}

/** What Kustomize would ask of Helm. Throws a RenderError. */
export function chartUse(chart: Written, site: Site): ChartUse {
  const text = (field: string) => stringAt(chart.data, field) || undefined;
  const [name, repo, version] = [text('name'), text('repo'), text('version')];
  if (name === undefined) throw new RenderError('The chart has no name');
  if (typeof chart.data.version === 'number') throw new RenderError("The chart's version must be a string: quote it");

  const versioned = repo && version ? `${name}-${version}` : '.';
  const home = confined(site, path.posix.join(text('chartHome') ?? 'charts', versioned, name));
  const local = folderIn(site.mount, home);
  return {
    spec: {
      kind: 'chart',
      ...(repo && !local
        ? { chart: { repo, name, version } }
        : { chart: local ?? home, checkout: site.mount.checkout }),
      release: text('releaseName') ?? text('nameTemplate')?.replace(/\{\{[^{}]*\}\}/g, 'x'),
      namespace: text('namespace'),
      kubeVersion: text('kubeVersion'),
      apiVersions: listAt(chart.data, 'apiVersions').map(String),
      skipTests: chart.data.skipTests === true,
      skipHooks: chart.data.skipHooks === true,
    },
    values: valuesOf(chart, site),
    includeCrds: chart.data.includeCRDs === true,
    homes: suppliers(site.mount, home),
  };
}
