import type { Outcome } from '../../model/record.ts';
import { below } from '../../model/place.ts';
import { stringAt } from '../../model/resource.ts';
import type { Target } from '../../model/target.ts';
import { repositoryOf } from '../../overrides/names.ts';
import { mappingsIn } from '../../render/kustomize/fields.ts';
import { allLayers, type Layer } from '../../render/kustomize/layer.ts';
import { droppedIn } from '../repeated-keys.ts';
import { imageEntry, type ImageEntry, resultOn } from './entry.ts';
import { spotOf } from './locate.ts';
import type { Built, Image } from './traced.ts';

type Lost = Omit<Outcome, 'target'>;

/** Where the kinds that Kubernetes comes with keep their pod. */
const POD_PATHS: Record<string, string> = {
  Pod: 'spec',
  CronJob: 'spec.jobTemplate.spec.template.spec',
  ...Object.fromEntries(
    ['Deployment', 'StatefulSet', 'DaemonSet', 'ReplicaSet', 'Job'].map((kind) => [kind, 'spec.template.spec']),
  ),
};

const advising = (advice: string) => async () => ({ advice, edits: [] });

/** Kustomize drops a `tagSuffix` when the entry also gives a version. */
function droppedSuffix({ data, name, locate }: ImageEntry): Lost[] {
  const suffix = stringAt(data, 'tagSuffix');
  const rival = ['newTag', 'digest'].find((key) => stringAt(data, key));
  if (!suffix || !rival || stringAt(data, 'newTag')?.endsWith(suffix)) return [];
  return [
    {
      entry: { source: 'kustomize', key: `tagSuffix of ${name}`, value: suffix, locate: () => locate(['tagSuffix']) },
      state: 'shadowed',
      onlyTag: true,
      why: `Kustomize ignores it in an entry that has a ${rival}.`,
      remedy: advising(rival === 'newTag' ? `Add ${suffix} to newTag, and remove tagSuffix.` : 'Remove tagSuffix.'),
    },
  ];
}

/** The entries of an `images` list that a second one takes the place of, where they would change an image. */
function droppedEntries(layer: Layer, images: Image[]): Lost[] {
  const { file, text = '' } = layer.kustomization;
  if (file === undefined || text.split(/^images:/m).length < 3) return [];
  return droppedIn(text, async () => file)
    .filter(({ path }) => path.join() === 'images')
    .flatMap(({ value, locate, why }) =>
      mappingsIn({ data: value, locate: below(locate, ['images']) }, '*').flatMap((written): Lost[] => {
        const entry = imageEntry(written, layer);
        const names = images.map(({ slot }) => slot.image);
        const image = names.find((name) => entry.matches(name) && resultOn(entry, name) !== name);
        if (image === undefined) return [];
        const instead = resultOn(entry, image);
        return [
          {
            entry: entry.record,
            state: 'shadowed',
            onlyTag: repositoryOf(image) === repositoryOf(instead),
            why: `${why}, so the image is ${image} and not ${instead}.`,
            remedy: advising('Join the images lists into one.'),
          },
        ];
      }),
    );
}

/** A patch that leaves out a level, or is written for another kind, adds containers where no pod is. */
function strayContainer({ found, history, slot }: Image, { resources }: Built): Lost[] {
  const [first] = history?.line ?? [];
  const keys = found.parts[0]?.path.filter((step) => typeof step === 'string').join('.') ?? '';
  const [, holder, list] =
    /^((?:(?:spec|template|jobTemplate)\.)*)(containers|initContainers)\.image$/.exec(keys) ?? [];
  const { kind } = slot.resource;
  if (!first?.change || !list || !Object.hasOwn(POD_PATHS, kind) || holder === `${POD_PATHS[kind]}.`) return [];
  const group = resources.find(({ slots }) => slots.includes(slot))?.group;
  if (!['', 'apps', 'batch'].includes(group ?? '?')) return [];
  const right = `${POD_PATHS[kind]}.${list}`;
  return [
    {
      entry: {
        source: 'kustomize',
        key: `for ${kind} ${slot.resource.name}`,
        value: first.value,
        locate: () => spotOf(first.pieces[0]!),
      },
      state: 'misses',
      why: `It sets ${holder}${list}, but a ${kind} has its containers in ${right}.`,
      remedy: advising(`Move the container to ${right}.`),
    },
  ];
}

/** The overrides that Kustomize takes without a word, and that no pod gets. `used` are the entries that applied. */
export const lostOutcomes = (built: Built, used: ImageEntry[], target: Target): Outcome[] =>
  [
    ...used.flatMap(droppedSuffix),
    ...allLayers(built.walk.root).flatMap((layer) => droppedEntries(layer, built.images)),
    ...built.images.flatMap((image) => strayContainer(image, built)),
  ].map((lost) => ({ ...lost, target }));
