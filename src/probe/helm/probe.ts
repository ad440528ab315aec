import { splitName } from '../../images/name.ts';
import { type Path, placeOf, type Spot } from '../../model/place.ts';
import type { Entry } from '../../model/record.ts';
import type { Target } from '../../model/target.ts';
import { dataLayer } from '../../render/helm/layers.ts';
import { isSecret, type Release } from '../../render/helm/release.ts';
import { childOf } from '../../repo/paths.ts';
import { once, remember, unique } from '../../system/collections.ts';
import { withMarker } from '../markers.ts';
import { evidentSegments } from './evident.ts';
import { entryOf, overridesOf, spotOf } from './overrides.ts';
import { roleOf } from './roles.ts';
import { mayBeIn, printedIn, type Segment, segmentByText, segmentEndingAt } from './segments.ts';
import { type Change, runTrial, type Sighting, type Trial } from './trial.ts';
import { isInList, mergeLayers, type Setting, valuesOf, withoutValue } from './values.ts';

/** Where the markers went. */
export interface Landings {
  /** By sighting, in the order of the name. */
  segments: Map<string, Segment[]>;
  /** The settings that gave a part of an image. */
  live: Set<Setting>;
  /** The settings whose marker is somewhere in the output, or made the chart fail. */
  used: Set<Setting>;
}

/** A chart that refuses many markers is not worth a render for each. */
const MAX_TRIALS = 32;

/** Finds out, by rendering again with markers, which value gave which part of each image. All of it is lazy. */
export class Probe {
  readonly values = once(() => valuesOf(this.release));
  readonly overrides = once(() => overridesOf(this.release, this.values));
  readonly landings = once(() => this.#markAll());
  readonly withoutOverrides = once(() => this.#undoAll());
  /** The values that could be in some image's name. */
  readonly inNames = once(() =>
    this.values().winners.filter((setting) => this.names.some((image) => mayBeIn(image, setting))),
  );
  /** The tags that the user wrote and YAML read as 0. */
  readonly zeroTags = once(() =>
    this.overrides().filter((setting) => setting.value === 0 && roleOf(setting.path) === 'tag' && this.wins(setting)),
  );
  readonly names: string[];
  readonly #overrideSet = once(() => new Set(this.overrides()));
  readonly #evident = new Map<string, Promise<Segment[] | undefined>>();

  constructor(
    readonly release: Release,
    readonly target: Target,
    readonly sightings: Sighting[],
  ) {
    this.names = unique(sightings.map(({ found }) => found.image));
  }

  /** Enough of the name's segments to tell what gave its characters up to `offset`. */
  async segmentsOf(sighting: Sighting, offset = Infinity): Promise<Segment[]> {
    const withVersion = offset >= splitName(sighting.found.image).repository.length;
    const evident = await remember(this.#evident, `${withVersion} ${sighting.id}`, async () =>
      this.overrides().length > 0 ? undefined : evidentSegments(this, sighting, withVersion),
    );
    return evident ?? (await this.landings()).segments.get(sighting.id) ?? [];
  }

  wins(setting: Setting): boolean {
    return this.values().winnerAt(setting.path) === setting;
  }

  isOverride(setting: Setting): boolean {
    return setting.layer.author === 'user' || this.#overrideSet().has(setting);
  }

  defaultAt(path: Path): Setting | undefined {
    return this.values()
      .at(path)
      .findLast((setting) => !this.isOverride(setting));
  }

  /** Takes an override back. */
  reset({ path }: Setting): Change {
    return { path, value: this.defaultAt(path)?.value ?? '' };
  }

  entryOf(setting: Setting): Entry {
    return entryOf(setting, () => this.placeFor(setting.path));
  }

  /** A marker's number is its setting's index. */
  marked(settings: Setting[], mark = withMarker): Change[] {
    return settings.map((setting, id) => ({ path: setting.path, value: mark(printedIn(setting, this.names), id) }));
  }

  trial(changes: Change[]): Promise<Trial | undefined> {
    return runTrial(this.release, this.values(), changes);
  }

  /** Where the user would set a key: in their strongest values, else in their own chart's, else on the declaration. */
  async placeFor(path: Path): Promise<Spot> {
    const { chart } = this.release;
    const layer = this.values().layers.findLast(
      ({ prefix, locate, secret, given }) => prefix.length === 0 && locate && !secret && 'text' in given,
    );
    const spot = layer && (await spotOf({ path, layer }));
    if (spot) return spot;
    const declared = chart.tree.foreign ? await this.target.at?.([]) : undefined;
    const start = { file: childOf(chart.dir, 'Chart.yaml'), line: 1, column: 1 };
    return { ...placeOf(declared ?? start), exact: false };
  }

  async #markAll(): Promise<Landings> {
    const landings: Landings = { segments: new Map(), live: new Set(), used: new Set() };
    const pending = [unique([...this.overrides().filter((setting) => this.wins(setting)), ...this.inNames()])];
    for (const [index, settings] of pending.entries()) {
      const trial = settings.length > 0 && index < MAX_TRIALS ? await this.trial(this.marked(settings)) : undefined;
      const half = Math.ceil(settings.length / 2);
      if (trial) this.#record(landings, settings, trial);
      else if (settings.length > 1 && index < MAX_TRIALS) pending.push(settings.slice(0, half), settings.slice(half));
      else for (const setting of settings) landings.used.add(setting);
    }
    return landings;
  }

  async #undoAll(): Promise<Trial | undefined> {
    const { live } = await this.landings();
    const own = [...this.overrides(), ...live].filter((setting) => this.isOverride(setting) && !isInList(setting.path));
    const data = own.reduce((rest, { path }) => withoutValue(rest, path), mergeLayers(this.release.layers));
    const layers = [{ ...dataLayer(data), secret: isSecret(this.release) }];
    const resets = own.filter(({ layer }) => layer.author === 'default').map((setting) => this.reset(setting));
    return runTrial({ ...this.release, layers }, this.values(), resets);
  }

  #record({ segments, live, used }: Landings, settings: Setting[], trial: Trial): void {
    for (const setting of trial.seen.flatMap((id) => settings[id] ?? [])) used.add(setting);
    const marked = new Map(trial.images.map((image) => [image.id, image]));
    for (const { id, found } of this.sightings) {
      const { image, marks = [] } = marked.get(id) ?? {};
      const landed = marks.flatMap((mark) => {
        const setting = settings[mark.id];
        if (!setting) return [];
        return image === found.image
          ? [segmentEndingAt(image, mark.end, setting)]
          : segmentByText(found.image, setting);
      });
      for (const { setting } of landed) live.add(setting);
      segments.set(
        id,
        [...(segments.get(id) ?? []), ...landed].toSorted((a, b) => a.start - b.start),
      );
    }
  }
}
