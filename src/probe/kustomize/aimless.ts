import type { Entry, Outcome } from '../../model/record.ts';
import { listAt, type Mapping, mappingAt, stringAt } from '../../model/resource.ts';
import type { Target } from '../../model/target.ts';
import { lastSegment } from '../../overrides/names.ts';
import { type Build, cachedBuild } from '../../render/kustomize/build.ts';
import { mappingsIn, type Written } from '../../render/kustomize/fields.ts';
import { allCharts } from '../../render/kustomize/layer.ts';
import { RenderError } from '../../system/errors.ts';
import { imagesSetBy, type Patch } from './patches.ts';
import { selects } from './selector.ts';
import type { Subject } from './subject.ts';
import type { Built } from './traced.ts';

/** A patch, or a replacement's target, that sets an image in the resources which it picks by name or label. */
export interface Aimed {
  what: 'patch' | 'replacement';
  entry: Entry;
  /** Whether a resource seems to match. Only a build proves that none does. */
  selected: boolean;
  /** The image of a patch that picks by label. Such a patch may wait for a workload to opt in. */
  offered?: string;
  /** The item as Kustomize gets it, and one in its place that fails on any resource. */
  swap: [unknown, unknown];
}

const ALWAYS_FAILS = JSON.stringify([{ op: 'test', path: '/kind', value: 'imagegate-sentinel' }]);

/** `selects` does not know API versions. Of a chart's resource none may be kept, and then any fits. */
function hasVersion({ group, version }: Mapping, { changes: [first] }: Subject): boolean {
  const apiVersion = first?.kind === 'write' ? stringAt(first.fragment.data, 'apiVersion') : undefined;
  const [own, ownGroup] = apiVersion?.split('/').toReversed() ?? [];
  return !own || ((!version || version === own) && (!group || group === ownGroup));
}

function aimAt({ data, locate }: Written, field: string, by: string, value: string, subjects: Subject[]) {
  const selector = mappingAt(data, field);
  const key = `for ${stringAt(selector, 'kind') ?? 'the resource'} ${stringAt(selector, by)}`;
  return {
    entry: { source: 'kustomize', key, value, locate: () => locate([field, by]) },
    selected: subjects.some((subject) => selects(selector, subject) && hasVersion(selector, subject)),
  };
}

/** `item` is one of `patches` or `patchesJson6902`. */
export function aimedPatch(item: Written, staged: Mapping, patches: Patch[], subjects: Subject[]): Aimed[] {
  const by = ['name', 'labelSelector', 'annotationSelector'].find((key) => stringAt(item.data, 'target', key));
  if (!by) return [];
  const [value] = patches.flatMap(({ fragment }) => imagesSetBy(fragment));
  if (value === undefined) return [];
  const swap: Aimed['swap'] = [staged, { target: staged.target, patch: ALWAYS_FAILS }];
  return [
    { what: 'patch', ...aimAt(item, 'target', by, value, subjects), offered: by === 'name' ? undefined : value, swap },
  ];
}

/** `items` are a kustomization's replacements, and `staged` is the list that Kustomize gets for them. */
export function aimedReplacements(items: Written[], staged: unknown, subjects: Subject[]): Aimed[] {
  return items.flatMap((item) =>
    mappingsIn(item, 'targets.*').flatMap((target): Aimed[] => {
      const field = listAt(target.data, 'fieldPaths')
        .map(String)
        .find((path) => path.endsWith('.image'));
      if (!field || !stringAt(target.data, 'select', 'name')) return [];
      const failing = { select: target.data.select, fieldPaths: ['imagegate-sentinel.none'] };
      const targets = listAt(item.data, 'targets').map((each) => (each === target.data ? failing : each));
      const swapped = items.map(({ data }) => (data === item.data ? { ...data, targets } : data));
      return [{ what: 'replacement', ...aimAt(target, 'select', 'name', field, subjects), swap: [staged, swapped] }];
    }),
  );
}

/** The build succeeds although the item would fail on any resource. */
async function meetsNothing({ swap }: Aimed, build: Build): Promise<boolean> {
  try {
    return await cachedBuild({ ...build, swaps: new Map([swap]) }, 'aimless', () => true);
  } catch (error) {
    if (error instanceof RenderError) return false;
    throw error;
  }
}

async function stateOf(aimed: Aimed, { images }: Built, build: Build): Promise<Outcome['state']> {
  const { what, entry, selected, offered } = aimed;
  if (selected) return 'live';
  const names = images.map(({ slot }) => slot.image);
  if (offered && (names.includes(offered) || !names.map(lastSegment).includes(lastSegment(offered)))) return 'dormant';
  if (!(await meetsNothing(aimed, build))) return 'live';
  const inCharts = await Promise.all(
    allCharts(build.root).map(async (chart) => what === 'replacement' || chart.mentions(lastSegment(entry.value))),
  );
  // A chart may have the resource switched off, and a remote base's item is not the user's.
  return inCharts.includes(true) || !(await entry.locate()).exact ? 'dormant' : 'dead';
}

/** What became of the patches and replacements that set an image. Kustomize says nothing of one that matches no resource. */
export function aimedOutcomes(built: Built, build: Build, target: Target): Promise<Outcome[]> {
  const outcomes = built.walk.aimed.map(async (aimed): Promise<Outcome> => {
    const { what, entry } = aimed;
    const state = await stateOf(aimed, built, build);
    if (state !== 'dead') return { entry, target, state };
    const why = `No resource matches the target of this ${what}, so ${entry.value} is not ${what === 'patch' ? 'used' : 'set'}.`;
    const remedy = async () => ({
      advice: `Give the target the kind and name of a resource, or remove the ${what}.`,
      edits: [],
    });
    return { entry, target, state, why, remedy };
  });
  return Promise.all(outcomes);
}
