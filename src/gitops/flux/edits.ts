import type { Locator } from '../../model/place.ts';
import type { Mapping } from '../../model/resource.ts';
import type { KustomizeEdits } from '../../model/target.ts';
import type { Field } from '../field.ts';

/** Every patch in the form of `patches`, those of the older API versions too. JSON is YAML. */
function patchesIn(holder: Field): { patch: Mapping; at: Locator }[] {
  const inline =
    (item: Field, prefix: string[]): Locator =>
    ([, ...rest], within) =>
      item.at([...prefix, ...rest], within);
  return [
    ...holder.get('patches').list((item) => ({ patch: item.mapping(), at: item.at })),
    ...holder
      .get('patchesStrategicMerge')
      .list((item) => ({ patch: { patch: JSON.stringify(item.mapping()) }, at: inline(item, []) })),
    ...holder.get('patchesJson6902').list((item) => ({
      patch: { target: item.get('target').mapping(), patch: JSON.stringify(item.get('patch').value) },
      at: inline(item, ['patch']),
    })),
  ];
}

/** The `images` and patches of a Kustomization's spec, or of a HelmRelease's post-renderer. */
export function editsIn(holder: Field): KustomizeEdits {
  const patches = patchesIn(holder);
  return {
    images: holder.get('images').list((item) => item.mapping()),
    sameName: 'merge',
    patches: patches.map(({ patch }) => patch),
    at: (path, within) => {
      const [key, index, ...rest] = path;
      const patch = key === 'patches' && typeof index === 'number' ? patches[index] : undefined;
      return patch ? patch.at(rest, within) : holder.at(path, within);
    },
  };
}
