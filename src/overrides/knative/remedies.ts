import { registryOf } from '../../images/name.ts';
import type { Path } from '../../model/place.ts';
import type { Remedy, Slot } from '../../model/record.ts';
import { setField } from '../operator.ts';
import type { Held, NamedFor, Verdict } from '../override.ts';
import type { Bundled } from './bundle.ts';
import { type Explanation, ownKey, usualSection } from './mistakes.ts';
import { sectionIn, type Setting } from './settings.ts';
import type { KnativeSpec } from './spec.ts';

const REGISTRY = ['spec', 'registry'];
export const OVERRIDES = [...REGISTRY, 'override'];
const SIDECAR = 'ConfigMap/config-deployment/queue-sidecar-image';
const SIDECAR_CACHE = 'Image/queue-proxy';

/** One KnativeServing or KnativeEventing. */
export interface Install {
  resource: Held;
  spec: KnativeSpec;
  group: string;
  settings: Setting[];
  bundle: Bundled[];
  slots: Map<Slot, Bundled>;
  /** Whether the manifests may hold components that the table lacks. */
  open: boolean;
}

function fieldFor(bundled: Bundled, { spec, bundle }: Install): Path {
  if (!bundled.setting) return [...OVERRIDES, ownKey(bundled, bundle) as string];
  const { configMap, key } = bundled.setting;
  return ['spec', 'config', sectionIn(spec, configMap) ?? usualSection(configMap), key];
}

/** The name that `spec.registry` gives to a container or caching Image with the same bundled image. */
function nameOfTwin(bundled: Bundled, { bundle, settings }: Install): string | undefined {
  const twin = bundle.find(
    (other) => other.image === bundled.image && (other.container ?? other.cached) && other !== bundled,
  );
  const setting = twin && settings.toSorted((a, b) => a.rank - b.rank).find((each) => each.reaches(twin));
  return twin && setting && (setting.gives?.(twin) ?? String(setting.value));
}

/** The user's own name for the same image is known to be in the mirror, so it is preferred to one that is inferred. */
export function remedyFor(bundled: Bundled, install: Install, wanted?: string): Promise<Remedy> {
  const twin = wanted === undefined ? undefined : nameOfTwin(bundled, install);
  const name = twin !== undefined && registryOf(twin) === registryOf(wanted ?? '') ? twin : wanted;
  return setField(install.resource, fieldFor(bundled, install), name, REGISTRY);
}

/** People expect the `queue-proxy` key to set the sidecar, and it sets only a cache of it. */
export function sidecarMiss(setting: Setting, install: Install): NamedFor | undefined {
  const isKey =
    !setting.fallback && install.bundle.some((bundled) => bundled.id === SIDECAR_CACHE && setting.reaches(bundled));
  const [slot, sidecar] = [...install.slots].find(([, { id }]) => id === SIDECAR) ?? [];
  if (!isKey || !slot || !sidecar) return undefined;
  const why = `It sets only the caching Image, so Services will still pull the public sidecar ${slot.image}.`;
  // Under Security Guard the sidecar is another program, and has no twin.
  const remedy = () => setField(install.resource, fieldFor(sidecar, install), nameOfTwin(sidecar, install), REGISTRY);
  return { slot, missed: { state: 'misses', why, remedy } };
}

async function rename({ resource }: Install, { path, value }: Setting, meant: string): Promise<Remedy> {
  const [old, renamed] = await Promise.all([resource.locate(path), resource.locate([...path.slice(0, -1), meant])]);
  if (renamed.exact) return { advice: `Remove it: ${meant} is set too.`, edits: [] };
  const advice = `Rename the key to ${meant}.`;
  if (!old.address || !renamed.address) return { advice, edits: [] };
  return {
    advice,
    edits: [
      { ...renamed.address, action: 'set', value: String(value) },
      { ...old.address, action: 'remove' },
    ],
  };
}

export function dead(setting: Setting, { why, meant }: Explanation, install: Install): Verdict {
  return { state: 'dead', why, ...(meant !== undefined && { remedy: () => rename(install, setting, meant) }) };
}
