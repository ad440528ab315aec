import path from 'node:path';
import type { Surroundings } from '../../model/gitops.ts';
import type { Claimed } from '../../model/resource.ts';
import type { ChartSpec, RemoteChart } from '../../model/target.ts';
import { Field } from '../field.ts';
import { fixedPart } from '../listing.ts';
import { chartAtUrl, pathIn, readsIn } from '../origin.ts';
import { DECLARE_OR_WAIVE } from '../unknown.ts';
import { type Copy, copiesOf } from './artifact.ts';
import { follow, openSource, type Reference, referenceIn, tagFilterIn } from './source.ts';

/** A chart as source-controller packages it, before the release's own values. */
type Packaged = Pick<ChartSpec, 'chart' | 'checkout' | 'values' | 'withoutDefaults'>;

async function chartInFiles(reference: Reference, chart: Field, surroundings: Surroundings) {
  const origin = await openSource(reference, [chart.required()], surroundings);
  const found = pathIn(origin, chart.required(), chart);
  if (!origin.tree.isDir(found) && !origin.tree.isFile(found)) {
    throw chart.fault(`names ${found}, which its source does not have`, readsIn(origin, [found]));
  }
  return { origin, chart: found, checkout: origin.checkout };
}

/** `spec` is a HelmChart's, or the template for one in a HelmRelease. */
async function fromChartSpec(spec: Field, holder: Claimed, surroundings: Surroundings): Promise<Packaged> {
  const reference = referenceIn(spec.get('sourceRef'), holder);
  const files = [spec.get('valuesFile'), ...spec.get('valuesFiles').list()].filter((file) => file.text());
  const optional = spec.get('ignoreMissingValuesFiles').flag();
  const withoutDefaults = files.length > 0;

  if (reference.kind === 'HelmRepository') {
    const repo = Field.of(follow(reference, surroundings)).get('spec', 'url').required();
    const chart = { repo, name: spec.get('chart').required(), version: spec.get('version').settled() };
    const values = files.map((file) => ({ chartFile: path.posix.normalize(file.required()), optional }));
    return { chart, values, withoutDefaults };
  }
  const { origin, chart, checkout } = await chartInFiles(reference, spec.get('chart'), surroundings);
  const values = files.map((file) =>
    origin.tree.isFile(chart)
      ? { chartFile: path.posix.normalize(file.required()), optional }
      : { file: pathIn(origin, file.required(), file), checkout, optional },
  );
  return { chart, checkout, values, withoutDefaults };
}

function ociChart(source: Claimed): RemoteChart {
  const spec = Field.of(source).get('spec');
  const [digest, range, tag] = ['digest', 'semver', 'tag'].map((key) => spec.get('ref', key).settled());
  return {
    ...chartAtUrl(spec.get('url').required()),
    version: range ?? tag ?? (digest ? undefined : 'latest'),
    filter: tagFilterIn(spec.get('ref')),
    digest,
  };
}

async function copiedChart({ source, from, field }: Copy, surroundings: Surroundings): Promise<Packaged> {
  if (source.kind === 'OCIRepository' || source.kind === 'HelmChart') return fromReference(source, surroundings);
  const folder = field.get('from').holding(fixedPart(from), field.get('from').at);
  const { chart, checkout } = await chartInFiles(source, folder, surroundings);
  return { chart, checkout, values: [] };
}

/** An artifact that is one chart, with values files merged into its own or put in their place. */
async function fromArtifact(reference: Reference, surroundings: Surroundings): Promise<Packaged> {
  const [first, ...later] = await copiesOf(reference, surroundings);
  const other = later.find(({ to }) => !/^([^/]+\/)?values\.yaml$/.test(to));
  if (!first || other || first.field.get('exclude').list().length > 0) {
    throw reference.field.fault(
      `names an artifact that is more than one whole chart and its values. ${DECLARE_OR_WAIVE}`,
    );
  }
  let packaged = await copiedChart(first, surroundings);
  for (const { source, from, field, strategy } of later) {
    const origin = await openSource(source, [from], surroundings);
    const layer = { file: pathIn(origin, from, field), checkout: origin.checkout };
    packaged =
      strategy === 'Merge'
        ? { ...packaged, values: [...packaged.values, layer] }
        : { ...packaged, values: [layer], withoutDefaults: true };
  }
  return packaged;
}

async function fromReference(reference: Reference, surroundings: Surroundings): Promise<Packaged> {
  if (reference.kind === 'ExternalArtifact') return fromArtifact(reference, surroundings);
  if (reference.kind !== 'OCIRepository' && reference.kind !== 'HelmChart') {
    throw reference.field.fault('must name an OCIRepository, a HelmChart or an ExternalArtifact');
  }
  const source = follow(reference, surroundings);
  if (reference.kind === 'OCIRepository') return { chart: ociChart(source), values: [] };
  return fromChartSpec(Field.of(source).get('spec'), source, surroundings);
}

export function chartOf(release: Claimed, surroundings: Surroundings): Promise<Packaged> {
  const spec = Field.of(release).get('spec');
  const [chart, chartRef] = [spec.get('chart'), spec.get('chartRef')];
  if (chart.isSet === chartRef.isSet) throw spec.fault('must have exactly one of chart and chartRef');
  return chart.isSet
    ? fromChartSpec(chart.get('spec'), release, surroundings)
    : fromReference(referenceIn(chartRef, release), surroundings);
}
