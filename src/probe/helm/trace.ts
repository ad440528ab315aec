import { type Path, placeOf, type Related, showPath, type Spot } from '../../model/place.ts';
import type { Trace } from '../../model/record.ts';
import type { Chart } from '../../render/helm/chart.ts';
import { childOf } from '../../repo/paths.ts';
import { uniqueBy } from '../../system/collections.ts';
import { fileLocator } from '../../yaml/locate.ts';
import { occurrencesIn, spotOfLiteral, templateOf } from './literals.ts';
import { type Origin, originOf } from './origin.ts';
import { spotOf } from './overrides.ts';
import type { Probe } from './probe.ts';
import type { Segment } from './segments.ts';
import type { Sighting } from './trial.ts';

export const metadataSpot = (chart: Chart, field: string): Promise<Spot> | undefined =>
  chart.tree.foreign ? undefined : fileLocator(chart.tree, childOf(chart.dir, 'Chart.yaml'))([field]);

/** The line of the resource's template that most likely prints the image. */
function templateSpot(probe: Probe, { resource, found }: Sighting): Spot | undefined {
  const template = templateOf(probe.release.chart, resource);
  if (!template) return undefined;
  const { chart, name } = template;
  const keys = occurrencesIn(chart, name, `${found.parts[0]?.path.findLast((step) => typeof step === 'string')}:`);
  const container = occurrencesIn(chart, name, `name: ${found.container}`).at(-1)?.offset ?? 0;
  const spot = spotOfLiteral(
    keys.find(({ offset }) => offset > container) ?? keys.at(-1) ?? { chart, name, offset: 0 },
  );
  return spot && { ...spot, exact: false };
}

async function spotOfOrigin(probe: Probe, sighting: Sighting, origin: Origin): Promise<Spot | undefined> {
  switch (origin.kind) {
    case 'value':
    case 'text': {
      const within = origin.kind === 'text' ? origin.text : undefined;
      return spotOf(origin.setting, within) ?? probe.placeFor(origin.setting.path);
    }
    case 'blank': {
      const setting = probe.values().winnerAt(origin.path);
      return (setting && spotOf(setting)) ?? probe.placeFor(origin.path);
    }
    case 'metadata':
      return metadataSpot(origin.chart, origin.field);
    case 'literal':
      return spotOfLiteral(origin.literal);
    case 'unknown':
      return templateSpot(probe, sighting);
  }
}

async function relatedTo(probe: Probe, sighting: Sighting, segments: Segment[]): Promise<Related[]> {
  const values = segments.map(async ({ setting, start, end }) => {
    const spot = await spotOf(setting);
    const message = `${showPath(setting.path)} gives ${sighting.found.image.slice(start, end) || 'a part of the name'}`;
    return spot ? [{ ...placeOf(spot), message }] : [];
  });
  const template = segments.length > 0 ? templateSpot(probe, sighting) : undefined;
  return [
    ...(await Promise.all(values)).flat(),
    ...(template ? [{ ...placeOf(template), message: 'this template uses the image' }] : []),
  ];
}

/** The key behind a part, when no line of the user's shows it. */
function hiddenKey(probe: Probe, origin: Origin): Path | undefined {
  const path = 'setting' in origin ? origin.setting.path : origin.kind === 'blank' ? origin.path : undefined;
  return path && !probe.values().winnerAt(path)?.layer.locate ? path : undefined;
}

export async function traceImage(probe: Probe, sighting: Sighting, offset: number): Promise<Trace> {
  const segments = await probe.segmentsOf(sighting, offset);
  const origin = await originOf(probe, sighting, offset);
  const nearestKey = segments.at(-1)?.setting.path ?? templateOf(probe.release.chart, sighting.resource)?.prefix ?? [];
  const spot = (await spotOfOrigin(probe, sighting, origin)) ?? (await probe.placeFor(nearestKey));
  const others = (await relatedTo(probe, sighting, segments)).filter(
    ({ file, line }) => file !== spot.file || line !== spot.line,
  );
  const hidden = hiddenKey(probe, origin);
  const note = hidden ? [{ ...placeOf(spot), message: `set ${showPath(hidden)} here` }] : [];
  return { spot, related: [...note, ...uniqueBy(others, ({ file, line }) => `${file}:${line}`)] };
}
