import { splitName } from '../../images/name.ts';
import type { Slot } from '../../model/record.ts';
import type { Rendering, Scanned } from '../../model/render.ts';
import type { Target } from '../../model/target.ts';
import type { Release } from '../../render/helm/release.ts';
import { groupBy } from '../../system/collections.ts';
import { changedTagOf } from './changed-tag.ts';
import { historyOf } from './history.ts';
import { ignoredOutcomes } from './ignored.ts';
import { locatorFor } from './locate.ts';
import { outcomesOf } from './outcomes.ts';
import { Probe } from './probe.ts';
import { remedyFor } from './remedy.ts';
import { traceImage } from './trace.ts';
import { type Sighting, sightingsIn } from './trial.ts';

async function slotOf(probe: Probe, sighting: Sighting): Promise<Slot> {
  const { kind, name, namespace } = sighting.resource;
  const { image, field, container } = sighting.found;
  const changed = await changedTagOf(probe, sighting);
  const tagStart = splitName(image).repository.length;
  return {
    target: probe.target,
    resource: { kind, name, namespace },
    field,
    container,
    image,
    group: `the chart ${probe.release.chart.name}`,
    changedTag: changed?.written,
    ...(await historyOf(probe, sighting)),
    trace: async (offset) =>
      changed && offset >= tagStart
        ? { ...(await traceImage(probe, sighting, changed.offset)), spot: changed.spot }
        : traceImage(probe, sighting, offset),
    remedy: (wanted) => remedyFor(probe, sighting, wanted, changed),
  };
}

/** Ties what a release rendered to the values and templates that it came from. */
export async function explainRelease(release: Release, target: Target, scanned: Scanned[]): Promise<Rendering> {
  const probe = new Probe(release, target, sightingsIn(scanned));
  const sightings = groupBy(probe.sightings, ({ resource }) => resource);
  const resources = scanned.map(async (resource) => ({
    ...resource,
    locate: locatorFor(probe, resource),
    slots: await Promise.all((sightings.get(resource) ?? []).map((sighting) => slotOf(probe, sighting))),
  }));
  return {
    resources: await Promise.all(resources),
    outcomes: [...(await outcomesOf(probe)), ...(await ignoredOutcomes(probe))],
  };
}
