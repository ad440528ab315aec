import { splitName } from '../../images/name.ts';
import type { Spot } from '../../model/place.ts';
import { templateOf } from './literals.ts';
import { originOf } from './origin.ts';
import { spotOf } from './overrides.ts';
import type { Probe } from './probe.ts';
import { roleOf } from './roles.ts';
import { metadataSpot } from './trace.ts';
import type { Sighting } from './trial.ts';
import { printedForms, type Setting } from './values.ts';

/** A tag, or a part of one, that YAML read as a number or boolean and Helm printed as another text. */
export interface ChangedTag {
  written: string;
  /** Where its printed form starts in the image's name. */
  offset: number;
  spot: Spot;
  /** Absent for a version in Chart.yaml. */
  setting?: Setting;
}

/** Most tags have three numbers or a hash, and need no further look. */
const NUMBER = /(?<![\d.a-uw-z])\d+(?:\.\d+)?(?:e\+\d+)?(?![\d.a-z])/gi;

/** To a template, the number 0 is empty, so it falls back on another tag or none. A render with the text shows which image. */
async function droppedZero(probe: Probe, { id, found }: Sighting): Promise<ChangedTag | undefined> {
  const { repository, tag } = splitName(found.image);
  for (const setting of probe.zeroTags()) {
    const spot = await spotOf(setting);
    if (spot?.written === undefined || spot.written === tag) continue;
    const trial = await probe.trial([{ path: setting.path, value: spot.written }]);
    const image = trial?.images.find((other) => other.id === id)?.image ?? found.image;
    if (image !== found.image) return { written: spot.written, offset: repository.length + 1, spot, setting };
  }
  return undefined;
}

export async function changedTagOf(probe: Probe, sighting: Sighting): Promise<ChangedTag | undefined> {
  const { repository, tag = '' } = splitName(sighting.found.image);
  const chart = templateOf(probe.release.chart, sighting.resource)?.chart ?? probe.release.chart;
  // A boolean takes no marker: as text, `false` would switch things on.
  for (const setting of /^(?:true|false)$/.test(tag) ? probe.values().winners : []) {
    const spot = String(setting.value) === tag && roleOf(setting.path) === 'tag' ? await spotOf(setting) : undefined;
    if (spot?.written && spot.written !== tag)
      return { written: spot.written, offset: repository.length + 1, spot, setting };
  }
  for (const { 0: printed, index } of tag.matchAll(NUMBER)) {
    const offset = repository.length + 1 + index;
    const origin = () => originOf(probe, sighting, offset);
    const changed = (spot: Spot | undefined, setting?: Setting): ChangedTag | undefined => {
      if (spot?.written === undefined || spot.written === printed) return undefined;
      return { written: spot.written, offset, spot, setting };
    };

    for (const setting of probe.values().winners) {
      if (typeof setting.value !== 'number' || !printedForms(setting.value).includes(printed)) continue;
      const found = changed(await spotOf(setting), setting);
      const cause = found && (await origin());
      if (cause?.kind === 'value' && cause.setting === setting) return found;
    }
    const isVersion = printedForms(Number(chart.appVersion)).includes(printed);
    const found = isVersion ? changed(await metadataSpot(chart, 'appVersion')) : undefined;
    if (found && (await origin()).kind === 'metadata') return found;
  }
  return droppedZero(probe, sighting);
}
