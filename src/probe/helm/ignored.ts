import type { Outcome } from '../../model/record.ts';
import type { ChartSpec } from '../../model/target.ts';
import { repositoryOf } from '../../overrides/names.ts';
import { dataLayer, type Layer } from '../../render/helm/layers.ts';
import { isSecret } from '../../render/helm/release.ts';
import type { Probe } from './probe.ts';
import { isForImage } from './roles.ts';
import { type Setting, settingsOf } from './values.ts';

/** The image keys among values that never reach Helm, where a render with them gives another image. */
export async function ignoredOutcomes(probe: Probe, { data, at, why }: NonNullable<ChartSpec['ignored']>) {
  const layer: Layer = { ...dataLayer(data), locate: at, secret: isSecret(probe.release) };
  const isSetAgain = ({ path }: Setting) => probe.values().winnerAt(path)?.layer.author === 'user';
  const now = new Map(probe.sightings.map(({ id, found }) => [id, found.image]));

  async function outcomeOf(setting: Setting): Promise<Outcome[]> {
    const images = (await probe.trial([{ path: setting.path, value: setting.value }]))?.images ?? [];
    const other = images.find(({ id, image }) => now.has(id) && now.get(id) !== image);
    if (!other) return [];
    const image = now.get(other.id)!;
    return [
      {
        entry: probe.entryOf(setting),
        target: probe.target,
        state: 'shadowed',
        why: `${why}, so the image is ${image} and not ${other.image}.`,
        onlyTag: repositoryOf(image) === repositoryOf(other.image),
      },
    ];
  }
  const settings = settingsOf(layer).filter((setting) => isForImage(setting) && !isSetAgain(setting));
  return (await Promise.all(settings.map(outcomeOf))).flat();
}
