import { nearest } from '../../system/nearest.ts';
import { type Bundled, overrideKeys, sectionsOf } from './bundle.ts';

export interface Explanation {
  why: string;
  /** Whether it is recognisably a wrong spelling of something real, and so wrong in other releases too. */
  recognised: boolean;
  /** The key that was probably meant, in the same mapping. */
  meant?: string;
}

const LEGACY_KEYS: Record<string, string> = { queueSidecarImage: 'queue-sidecar-image' };

/** How documentation spells a ConfigMap's section. */
export const usualSection = (configMap: string): string => configMap.replace(/^config-/, '');

/** The key of `spec.registry.override` that reaches this image and no other program's. */
export function ownKey(bundled: Bundled, bundle: Bundled[]): string | undefined {
  const keys = overrideKeys(bundled);
  const isOwn = (key: string) => bundle.every((other) => other === bundled || !overrideKeys(other).includes(key));
  return keys.findLast(isOwn) ?? keys[0];
}

const suggest = (why: string, meant: string | undefined): Explanation => ({
  why: meant === undefined ? why : `${why} Did you mean ${meant}?`,
  recognised: meant !== undefined,
  meant,
});

export function whyNoKey(key: string, bundle: Bundled[]): Explanation {
  const setting = bundle.find((bundled) => bundled.setting?.key === (LEGACY_KEYS[key] ?? key))?.setting;
  if (setting) {
    const field = `spec.config.${usualSection(setting.configMap)}.${setting.key}`;
    return { why: `spec.registry does not reach ConfigMap keys. Did you mean ${field}?`, recognised: true };
  }
  const [first = '', last = first] = key.split('/');
  if (first !== last && bundle.some(({ variable }) => variable?.name === last)) {
    return suggest("A variable's key is its name alone.", last);
  }
  // In the cluster a Job's name is longer than the one that the operator matches.
  const owned = bundle.find(({ container }) => {
    const workload = container?.workload ?? '\0';
    return workload === first || (container?.kind === 'Job' && `${first}-`.startsWith(workload));
  });
  const why = 'No container, variable or caching Image of this release has that key.';
  return suggest(why, owned ? overrideKeys(owned)[0] : nearest(key, bundle.flatMap(overrideKeys)));
}

export function whyNoConfig(section: string, key: string, bundle: Bundled[]): Explanation {
  const settings = bundle.flatMap(({ setting }) => setting ?? []);
  const meant =
    LEGACY_KEYS[key] ??
    nearest(
      key,
      settings.map((setting) => setting.key),
    );
  const home = settings.find((setting) => setting.key === meant);
  if (!home) return suggest('No ConfigMap of this release takes an image from that key.', undefined);

  if (!sectionsOf(home.configMap).includes(section)) {
    const field = `spec.config.${usualSection(home.configMap)}.${home.key}`;
    return { why: `The section ${section} does not reach ${home.configMap}. Did you mean ${field}?`, recognised: true };
  }
  if (meant === key) {
    return {
      why: `The operator ignores spec.config.${section} while spec.config.${home.configMap} exists.`,
      recognised: true,
    };
  }
  return suggest(`It is added beside the bundled ${home.key}, which is the one that counts.`, meant);
}

export function whyNoVariable(name: string, repeated: boolean, bundle: Bundled[]): Explanation {
  if (repeated) return { why: "Only a workload's first env item for a container counts.", recognised: true };
  const variables = bundle.flatMap(({ variable }) => variable ?? []);
  const home = variables.find((variable) => variable.name === name)?.container;
  if (home) return { why: `${name} is read by the container ${home.name} of ${home.workload}.`, recognised: true };
  const near = nearest(
    name,
    variables.map((variable) => variable.name),
  );
  return { ...suggest('No container of this release takes an image from that variable.', near), meant: undefined };
}
