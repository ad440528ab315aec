import { hostLength, parseName } from '../../images/name.ts';
import type { Slot, Step } from '../../model/record.ts';
import { remember, uniqueBy } from '../../system/collections.ts';
import { stemOf } from '../markers.ts';
import { someTemplate, templateOf } from './literals.ts';
import type { Probe } from './probe.ts';
import { mayBeForImage, roleOf } from './roles.ts';
import { mayBeIn, replaced, type Segment } from './segments.ts';
import type { Sighting } from './trial.ts';
import { isBlank, isInList, parentKey, type Setting, settingsOf } from './values.ts';

function defaultText(probe: Probe, setting: Setting): string | undefined {
  const value = probe.defaultAt(setting.path)?.value;
  return isBlank(value) ? undefined : stemOf(String(value));
}

/** An umbrella's own value is an override too, but the best that is known where no subchart has a default. */
function umbrellaText(probe: Probe, { path, layer }: Setting): string | undefined {
  const own = probe
    .values()
    .at(path)
    .findLast((other) => other.layer.author === 'default' && other.layer !== layer);
  return isBlank(own?.value) ? undefined : stemOf(String(own?.value));
}

/** What a chart uses when a key is empty by default: the same part's key beside the image's others, or a global one. */
function fallbackFor(probe: Probe, { path }: Setting, segments: Segment[]): string | undefined {
  if (roleOf(path) !== 'registry' && roleOf(path) !== 'tag') return undefined;
  const { winners } = probe.values();
  const parents = new Set(segments.map(({ setting }) => parentKey(setting.path)));
  const beside = winners.filter((peer) => parents.has(parentKey(peer.path)) && roleOf(peer.path) === roleOf(path));
  const global = winners.filter((peer) => peer.path[0] === 'global' && peer.path.at(-1) === path.at(-1));
  return [...beside, ...global].map((peer) => defaultText(probe, peer)).find(Boolean);
}

const fallbacks = new WeakMap<Probe, boolean>();
const QUOTED_HOST = /"[\w.-]+\.[a-z]{2,}["/]/;

/** Whether the chart has a registry to fall back on, in its defaults or its templates. */
function namesRegistry(probe: Probe): boolean {
  const inLine = (line: string) => /registry|\bhub\b/i.test(line) && QUOTED_HOST.test(line);
  return remember(
    fallbacks,
    probe,
    () =>
      probe
        .values()
        .winners.some(
          (setting) => roleOf(setting.path) === 'registry' && !probe.isOverride(setting) && !isBlank(setting.value),
        ) || someTemplate(probe.release.chart, (text) => text.split('\n').some(inLine)),
  );
}

/** Such a chart takes a value with a slash as a whole name, and one without as a part. */
const testsForSlash = ({ release }: Probe): boolean =>
  someTemplate(release.chart, (text) => text.includes('contains "/"'));

/** The name with one of the user's values taken out. Undefined when the default is not evident. */
function undo(probe: Probe, name: string, segment: Segment, segments: Segment[], version = ''): string | undefined {
  const { start, end, setting } = segment;
  const role = roleOf(setting.path);
  // The template has reshaped the value, and would reshape the default too.
  if (/[^/:@v_-]/.test(name.charAt(start - 1))) return undefined;
  const text =
    defaultText(probe, setting) ??
    fallbackFor(probe, setting, segments) ??
    umbrellaText(probe, setting) ??
    (role === 'tag' ? version : '');
  if (
    text &&
    !text.includes('/') &&
    role !== 'registry' &&
    name.slice(start, end).includes('/') &&
    testsForSlash(probe)
  )
    return undefined;
  if (text) return replaced(name, segment, text);
  if (role === 'tag') return name;
  if (role === 'digest') return name.split('@')[0];

  const next = segments.find((other) => other.start === end + 1);
  const repository = (next && defaultText(probe, next.setting)) ?? '';
  const wasPrepended = hostLength(repository) === 0 ? !namesRegistry(probe) : name.startsWith(repository, end + 1);
  return role === 'registry' && start === 0 && repository && wasPrepended ? name.slice(end + 1) : undefined;
}

/** The name without the user's values. It is worked out from the defaults, and rendered only where that fails. */
async function originalOf(probe: Probe, sighting: Sighting, segments: Segment[]): Promise<string | undefined> {
  const own = segments.filter(({ setting }) => probe.isOverride(setting));
  // The user's list has added the image, or has replaced the chart's list whole.
  if (own.some(({ setting }) => isInList(setting.path))) return undefined;
  const version = templateOf(probe.release.chart, sighting.resource)?.chart.appVersion;
  const worked = own.reduceRight<string | undefined>(
    (name, segment) => name && undo(probe, name, segment, segments, version),
    sighting.found.image,
  );
  if (worked !== undefined && (own.length === 0 || parseName(worked).valid)) return worked;
  // A chart that prints its values has this image only when it is set, and then others of the same name tell.
  const alike = [sighting, ...probe.sightings.filter(({ found }) => found.image === sighting.found.image)];
  const rendered = (await probe.withoutOverrides())?.images.filter(({ image }) => parseName(image).valid) ?? [];
  return alike.map(({ id }) => rendered.find((other) => other.id === id)?.image).find(Boolean);
}

function stepsOf(probe: Probe, image: string, segment: Segment): Step[] {
  const settings = probe.values().at(segment.setting.path);
  return settings
    .filter((setting) => probe.isOverride(setting) && !isBlank(setting.value))
    .map((setting) => {
      const won = setting === segment.setting;
      const given = won || setting.layer.secret ? image : replaced(image, segment, String(setting.value));
      return { entry: probe.entryOf(setting), image: given, won };
    });
}

/** Catches what does not look like an override until it is seen in a name, such as a bare `tag`. */
const showsUserValue = ({ release }: Probe, image: string): boolean =>
  release.layers
    .flatMap((layer) => (layer.author === 'user' ? settingsOf(layer) : []))
    .some((setting) => (String(setting.value).includes('/') || mayBeForImage(setting)) && mayBeIn(image, setting));

/** What the user's values did to an image. It costs no render unless there are overrides. */
export async function historyOf(probe: Probe, sighting: Sighting): Promise<Pick<Slot, 'original' | 'steps'>> {
  const { image } = sighting.found;
  if (probe.overrides().length === 0 && !showsUserValue(probe, image)) return {};
  const segments = await probe.segmentsOf(sighting);
  const steps = segments.flatMap((segment) => stepsOf(probe, image, segment));
  const original = await originalOf(probe, sighting, segments);
  return { steps: uniqueBy(steps, ({ entry }) => entry), original: original === image ? undefined : original };
}
