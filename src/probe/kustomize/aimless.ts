import type { Entry, Outcome } from '../../model/record.ts';
import { type Mapping, stringAt } from '../../model/resource.ts';
import type { Target } from '../../model/target.ts';
import { lastSegment } from '../../overrides/names.ts';
import { type Build, cachedBuild } from '../../render/kustomize/build.ts';
import type { Written } from '../../render/kustomize/fields.ts';
import { allCharts } from '../../render/kustomize/layer.ts';
import { RenderError } from '../../system/errors.ts';
import { leavesOf } from '../helm/values.ts';
import type { Patch } from './patches.ts';

/** An item of `patches` or `patchesJson6902` whose `target` has a name. */
export interface AimedPatch extends Written {
  patches: Patch[];
  /** The item as Kustomize gets it. */
  staged: Mapping;
  /** Whether a resource seems to match. Only a build proves that none does. */
  selected: boolean;
}

const ALWAYS_FAILS = JSON.stringify([{ op: 'test', path: '/kind', value: 'imagegate-sentinel' }]);

/** Undefined for a patch that sets no image. */
function entryOf({ data, locate, patches }: AimedPatch): Entry | undefined {
  const image = patches
    .flatMap(({ fragment }) => leavesOf(fragment.data, fragment.pointer))
    .find(({ path, value }) => path.at(-1) === 'image' && typeof value === 'string');
  if (!image) return undefined;
  const key = `for ${stringAt(data, 'target', 'kind') ?? 'the resource'} ${stringAt(data, 'target', 'name')}`;
  return { source: 'kustomize', key, value: String(image.value), locate: () => locate(['target', 'name']) };
}

/** The build succeeds although the patch would fail on any resource. */
async function meetsNothing({ staged }: AimedPatch, build: Build): Promise<boolean> {
  const swaps = new Map([[staged, { target: staged.target, patch: ALWAYS_FAILS }]]);
  try {
    return await cachedBuild({ ...build, swaps }, 'aimless', () => true);
  } catch (error) {
    if (error instanceof RenderError) return false;
    throw error;
  }
}

async function stateOf(patch: AimedPatch, entry: Entry, build: Build): Promise<Outcome['state']> {
  if (patch.selected || !(await meetsNothing(patch, build))) return 'live';
  const inCharts = await Promise.all(allCharts(build.root).map((chart) => chart.mentions(lastSegment(entry.value))));
  // A chart may have the resource switched off, and a remote base's patch is not the user's.
  return inCharts.includes(true) || !(await entry.locate()).exact ? 'dormant' : 'dead';
}

/** What became of the patches that set an image. Kustomize says nothing of one whose target matches no resource. */
export async function patchOutcomes(aimed: AimedPatch[], build: Build, target: Target): Promise<Outcome[]> {
  const outcomes = aimed.map(async (patch): Promise<Outcome[]> => {
    const entry = entryOf(patch);
    if (!entry) return [];
    const state = await stateOf(patch, entry, build);
    if (state !== 'dead') return [{ entry, target, state }];
    const why = `No resource matches the target of this patch, so ${entry.value} is not used.`;
    const remedy = async () => ({
      advice: 'Give the target the kind and name of a resource, or remove the patch.',
      edits: [],
    });
    return [{ entry, target, state, why, remedy }];
  });
  return (await Promise.all(outcomes)).flat();
}
