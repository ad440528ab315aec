import { hostLength, joinName, splitName } from '../../images/name.ts';
import { type Address, type Edit, showPath } from '../../model/place.ts';
import type { Remedy } from '../../model/record.ts';
import { type Assignment, assignmentsFor, needed } from './assignments.ts';
import { blankBeside, keyOver } from './blanks.ts';
import type { ChangedTag } from './changed-tag.ts';
import { spotOfLiteral } from './literals.ts';
import { type Origin, originOf } from './origin.ts';
import { spotOf } from './overrides.ts';
import type { Probe } from './probe.ts';
import { roleOf } from './roles.ts';
import type { Segment } from './segments.ts';
import type { Sighting } from './trial.ts';
import { isInList, type Setting } from './values.ts';

const advice = (text: string): Remedy => ({ advice: text, edits: [] });

/** The user's own line is changed where it stands. A chart's default is overridden from the user's values. */
async function addressOf(probe: Probe, setting: Setting): Promise<Address | undefined> {
  const { layer, path } = setting;
  if (layer.secret) return undefined;
  const inPlace = layer.author === 'user' || isInList(path);
  return (await (inPlace ? spotOf(setting) : probe.placeFor(path)))?.address;
}

async function setValues(probe: Probe, assignments: Assignment[]): Promise<Remedy> {
  const addresses = await Promise.all(assignments.map(({ setting }) => addressOf(probe, setting)));
  const edits = assignments.flatMap(({ value }, index): Edit[] => {
    const address = addresses[index];
    return address ? [{ ...address, action: 'set', value }] : [];
  });
  const changes = assignments.map(({ setting, value }) => `${showPath(setting.path)} to ${value}`).join(' and ');
  return edits.length < assignments.length
    ? advice(`Set ${changes} in the release's values.`)
    : { advice: `Set ${changes} in ${edits[0]?.file}.`, edits };
}

function quote({ written, spot, setting }: ChangedTag): Remedy {
  const text = `Quote it: ${setting?.path.at(-1) ?? 'appVersion'}: "${written}".`;
  return { advice: text, edits: spot.address ? [{ ...spot.address, action: 'set', value: written }] : [] };
}

async function adviceFor(origin: Origin, image: string, wanted: string | undefined): Promise<Remedy> {
  const aim = wanted === undefined ? '' : `, so that the name becomes ${wanted}`;
  switch (origin.kind) {
    case 'value':
      return advice(`Change the value ${showPath(origin.setting.path)}${aim}.`);
    case 'blank':
      return advice(`Set the value ${showPath(origin.path)}${aim}.`);
    case 'text': {
      const { setting, text: from } = origin;
      const to = image.startsWith(from) && wanted ? needed(image, wanted, { start: 0, end: from.length }) : undefined;
      const address = setting.layer.secret ? undefined : (await spotOf(setting))?.address;
      const edits: Edit[] = address && to ? [{ ...address, action: 'replace', from, to }] : [];
      return { advice: `Change the name inside the value ${showPath(setting.path)}${aim}.`, edits };
    }
    case 'metadata':
      return advice(
        `The tag is the ${origin.field} of the chart ${origin.chart.name}: change that, or set a tag${aim}.`,
      );
    case 'literal': {
      const { chart, name } = origin.literal;
      const way = spotOfLiteral(origin.literal)
        ? 'Change it there'
        : 'Use a post-renderer or a patched copy of the chart';
      return advice(`The chart ${chart.name} hard-codes this in ${name}, so no value reaches it. ${way}${aim}.`);
    }
    case 'unknown':
      return advice('No value was found to reach this part of the name; the chart seems to hard-code it.');
  }
}

/** A tag that the chart fills in by itself can be given through the empty key beside the image's others. */
function tagAssignment(probe: Probe, image: string, wanted: string, segments: Segment[]): Assignment[] | undefined {
  const { tag } = splitName(wanted);
  const setting = blankBeside(probe, segments, 'tag');
  return tag && setting && joinName({ ...splitName(image), tag }) === wanted ? [{ setting, value: tag }] : undefined;
}

function firstDifference(image: string, wanted: string | undefined): number {
  const { repository } = splitName(image);
  return wanted !== undefined && splitName(wanted).repository === repository ? repository.length + 1 : 0;
}

export async function remedyFor(
  probe: Probe,
  sighting: Sighting,
  wanted?: string,
  changed?: ChangedTag,
): Promise<Remedy> {
  const { image } = sighting.found;
  if (changed && splitName(wanted ?? '').tag?.includes(changed.written)) return quote(changed);

  const keepsVersion =
    wanted === undefined || joinName({ ...splitName(image), repository: splitName(wanted).repository }) === wanted;
  const segments = await probe.segmentsOf(sighting, keepsVersion ? 0 : image.length);
  const assignments =
    wanted === undefined
      ? undefined
      : (assignmentsFor(image, wanted, segments) ?? tagAssignment(probe, image, wanted, segments));
  if (assignments?.length) return setValues(probe, assignments);
  const origin = await originOf(probe, sighting, firstDifference(image, wanted));
  const path = origin.kind === 'literal' && keepsVersion ? keyOver(probe, sighting, origin.literal) : undefined;
  if (!path) return adviceFor(origin, image, wanted);

  const host = { start: 0, end: hostLength(image) };
  const value = wanted && host.end > 0 && roleOf(path) === 'registry' ? needed(image, wanted, host) : undefined;
  const address = (await probe.placeFor(path)).address;
  if (!value || !address) return adviceFor({ kind: 'blank', path }, image, wanted);
  return {
    advice: `Set ${showPath(path)} to ${value} in ${address.file}.`,
    edits: [{ ...address, action: 'set', value }],
  };
}
