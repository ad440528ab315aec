import type { Outcome } from '../../model/record.ts';
import { stringAt } from '../../model/resource.ts';
import type { Target } from '../../model/target.ts';
import type { Build } from '../../render/kustomize/build.ts';
import { groupBy } from '../../system/collections.ts';
import { patchOutcomes } from './aimless.ts';
import type { ImageEntry } from './entry.ts';
import { explainIdle } from './idle.ts';
import type { Verdict } from './passers.ts';
import { provenIdle } from './sentinel.ts';
import { type Use, verdictOnUses } from './shadowed.ts';
import type { Built, Image } from './traced.ts';

const usesIn = ({ history }: Image): Use[] =>
  (history?.line ?? []).flatMap(({ by }, index, line) =>
    by.kind === 'image' ? [{ entry: by.entry, line, index }] : [],
  );

const isTheUsers = ({ data, layer: { kustomization } }: ImageEntry): boolean =>
  kustomization.file !== undefined || kustomization.edited?.includes(data) === true;

/** Kustomize drops a `tagSuffix` in silence when the entry also gives a version. */
function droppedSuffix({ data, name, locate }: ImageEntry, target: Target): Outcome[] {
  const suffix = stringAt(data, 'tagSuffix');
  const rival = ['newTag', 'digest'].find((key) => stringAt(data, key));
  if (!suffix || !rival || stringAt(data, 'newTag')?.endsWith(suffix)) return [];
  const advice = rival === 'newTag' ? `Add ${suffix} to newTag, and remove tagSuffix.` : 'Remove tagSuffix.';
  return [
    {
      entry: { source: 'kustomize', key: `tagSuffix of ${name}`, value: suffix, locate: () => locate(['tagSuffix']) },
      target,
      state: 'shadowed',
      onlyTag: true,
      why: `Kustomize ignores it in an entry that has a ${rival}.`,
      remedy: async () => ({ advice, edits: [] }),
    },
  ];
}

/** What became of each entry that the user can edit. Only those that no history shows cost a further build. */
export async function outcomesOf(built: Built, build: Build, target: Target): Promise<Outcome[]> {
  const uses = groupBy(built.images.flatMap(usesIn), ({ entry }) => entry);
  const entries = [...built.walk.entries.values()].filter((entry) => entry.record.value !== '' && isTheUsers(entry));
  const idle = await provenIdle(
    build,
    entries.filter((entry) => !uses.has(entry)),
  );

  async function verdictOn(entry: ImageEntry): Promise<Verdict> {
    const seen = uses.get(entry);
    if (seen) return verdictOnUses(seen);
    return idle.includes(entry) ? explainIdle(entry, built) : { state: 'live' };
  }
  const outcomes = entries.map(async (entry) => ({ entry: entry.record, target, ...(await verdictOn(entry)) }));
  const suffixes = entries.filter((entry) => uses.has(entry)).flatMap((entry) => droppedSuffix(entry, target));
  return [...(await Promise.all(outcomes)), ...suffixes, ...(await patchOutcomes(built.walk.aimed, build, target))];
}
