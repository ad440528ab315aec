import { parseName, splitName } from '../../images/name.ts';
import { placeOf, showPath } from '../../model/place.ts';
import type { Outcome } from '../../model/record.ts';
import { repositoryOf } from '../../overrides/names.ts';
import { groupBy, unique } from '../../system/collections.ts';
import { stemOf } from '../markers.ts';
import { spotOf } from './overrides.ts';
import type { Landings, Probe } from './probe.ts';
import { isVersionRole, type Role, roleOf } from './roles.ts';
import type { Segment } from './segments.ts';
import type { Change, Trial } from './trial.ts';
import { parentKey, type Setting } from './values.ts';

export type Verdict = Omit<Outcome, 'entry' | 'target'>;

/** An image, and the settings that gave the part of it that is in dispute. */
interface Contest {
  id: string;
  image: string;
  rivals: Setting[];
}

const OTHER_TAG = '987.654.321';
const OTHER_NAME = 'zq.invalid/zq';

function disputes(role: Role | undefined, image: string, { start, end }: Segment): boolean {
  const { length } = splitName(image).repository;
  if (isVersionRole(role)) return end > length;
  if (role === 'registry') return start === 0;
  return role === 'repository' ? start < length && end >= length : start < length;
}

/** `global.x` also takes the place of a subchart's own `global.x`, even when it is empty. */
function globalsOver(probe: Probe, { path }: Setting): Setting[] {
  const index = path.indexOf('global');
  return path
    .slice(0, Math.max(index, 0))
    .flatMap((_, depth) => probe.values().winnerAt(path.toSpliced(depth, index - depth)) ?? []);
}

/** Renders with the rivals emptied. If the chart insists on them, the user's are set back to their defaults. */
async function trialWithout(probe: Probe, settings: Setting[], rivals: Setting[]): Promise<Trial | undefined> {
  const removed = settings.flatMap((setting) => globalsOver(probe, setting)).map(({ path }) => ({ path, value: null }));
  const attempt = async (changes: Change[]) =>
    changes.length + removed.length === 0
      ? undefined
      : probe.trial([...changes, ...removed, ...probe.marked(settings)]);
  const reset = rivals.filter((rival) => probe.isOverride(rival)).map((rival) => probe.reset(rival));
  return (await attempt(rivals.map(({ path }) => ({ path, value: '' })))) ?? attempt(reset);
}

function shadowVerdict(setting: Setting, rivals: Setting[], image: string, instead: string): Verdict {
  const keys = unique(rivals.map(({ path }) => showPath(path))).join(' and ');
  const related = async (rival: Setting) => {
    const spot = await spotOf(rival);
    return spot ? [{ ...placeOf(spot), message: `${showPath(rival.path)} wins` }] : [];
  };
  return {
    state: 'shadowed',
    why: `The chart prefers ${keys}, so the image is ${image} and not ${instead}.`,
    onlyTag: isVersionRole(roleOf(setting.path)) || repositoryOf(image) === repositoryOf(instead),
    related: async () => (await Promise.all(rivals.map(related))).flat(),
    remedy: async () => ({ advice: `Set ${keys} to "" for this key to apply, or remove this key.`, edits: [] }),
  };
}

function verdictOn(probe: Probe, setting: Setting, id: number, contests: Contest[], trial: Trial): Verdict | undefined {
  const isVersion = isVersionRole(roleOf(setting.path));
  for (const { image: instead, id: sighting } of trial.images.filter(({ marks }) =>
    marks.some((mark) => mark.id === id),
  )) {
    const contest = contests.find((each) => each.id === sighting);
    const rivals = unique([...(contest?.rivals ?? []), ...globalsOver(probe, setting)]);
    if (!contest || rivals.length === 0) continue;
    const { image } = contest;
    // With its rivals emptied the name may be none, and then says nothing of what the key would give.
    const agrees =
      isVersion || !parseName(instead).valid
        ? image.includes(stemOf(String(setting.value)))
        : repositoryOf(image) === repositoryOf(instead);
    // The user's values are meant to outrank those that an umbrella chart comes with.
    const outranked = setting.layer.author === 'default' && rivals.some(({ layer }) => layer.author === 'user');
    if (!agrees && !outranked) return shadowVerdict(setting, rivals, image, instead);
  }
  return undefined;
}

/**
 * The keys beside this one give an image, but the chart takes this part from no value, as `default` with its arguments
 * the wrong way round does, or pins the image to a digest of its own.
 */
async function passedOver(
  probe: Probe,
  setting: Setting,
  segments: Landings['segments'],
): Promise<Verdict | undefined> {
  const { path, value, layer } = setting;
  const role = roleOf(path);
  if (layer.author !== 'user' || role !== path.at(-1) || role === 'image' || role === 'digest') return undefined;
  const isOwnDigest = (other: Setting) => roleOf(other.path) === 'digest' && !probe.isOverride(other);
  const missed = probe.sightings.find(({ id, found: { image } }) => {
    const parts = segments.get(id) ?? [];
    return (
      parts.some((part) => parentKey(part.setting.path) === parentKey(path)) &&
      parts.every((part) => !disputes(role, image, part) || isOwnDigest(part.setting)) &&
      !image.includes(stemOf(String(value)))
    );
  });
  if (!missed) return undefined;
  // A template that cuts a value short drops its marker, but not a change to the whole of it.
  const trial = await probe.trial([{ path, value: role === 'tag' ? OTHER_TAG : OTHER_NAME }]);
  if (trial?.images.find(({ id }) => id === missed.id)?.image !== missed.found.image) return undefined;
  return {
    state: 'shadowed',
    why: `The chart gives ${missed.found.image} its ${role === 'tag' ? 'version' : role} in another way.`,
    onlyTag: role === 'tag',
    remedy: async () => ({ advice: 'Make the template use this key, or remove the key.', edits: [] }),
  };
}

/** The settings that would reach an image if those that now give the same part of it were removed. */
export async function findShadowed(probe: Probe, suspects: Setting[]): Promise<Map<Setting, Verdict>> {
  const { segments } = await probe.landings();
  const verdicts = new Map<Setting, Verdict>();
  for (const [role, settings] of groupBy(suspects, ({ path }) => roleOf(path))) {
    const contests = probe.sightings.map(({ id, found: { image } }) => {
      const disputed = (segments.get(id) ?? []).filter((segment) => disputes(role, image, segment));
      return { id, image, rivals: disputed.map(({ setting }) => setting).filter(({ path }) => roleOf(path)) };
    });
    const trial = await trialWithout(probe, settings, unique(contests.flatMap(({ rivals }) => rivals)));
    for (const [id, setting] of settings.entries()) {
      const verdict =
        (trial && verdictOn(probe, setting, id, contests, trial)) ?? (await passedOver(probe, setting, segments));
      if (verdict) verdicts.set(setting, verdict);
    }
  }
  return verdicts;
}
