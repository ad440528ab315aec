import type { Path } from '../../model/place.ts';
import type { Remedy, Slot } from '../../model/record.ts';
import { showResource } from '../../model/resource.ts';
import { assumption, groupOf, joined, operatorSlot, setField } from '../operator.ts';
import {
  type Contribute,
  type Contribution,
  entryAt,
  type Held,
  type Override,
  type Scene,
  type Verdict,
  wholeName,
} from '../override.ts';
import { readSpec, Refusal, unlessRefused } from '../shape.ts';
import { minorOf } from '../versions.ts';
import { type Bundled, bundleOf, describe, releaseOf } from './bundle.ts';
import { type Explanation, ownKey, usualSection } from './mistakes.ts';
import { NAME, sectionIn, type Setting, settingsOf } from './settings.ts';
import { type KnativeSpec, specSchema } from './spec.ts';

const OVERRIDES = ['spec', 'registry', 'override'];
const SIDECAR = 'ConfigMap/config-deployment/queue-sidecar-image';
const SIDECAR_CACHE = 'queue-proxy';

interface Install {
  resource: Held;
  spec: KnativeSpec;
  group: string;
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

/** The `queue-proxy` key is the one that people expect to set the sidecar, and it sets only a cache of it. */
function sidecarMiss(value: string, install: Install): NonNullable<Override['judged']>['namedFor'] {
  const [slot, sidecar] = [...install.slots].find(([, { id }]) => id === SIDECAR) ?? [];
  if (!slot || !sidecar) return undefined;
  const why = `It sets only the caching Image, so Services will still pull the public sidecar ${slot.image}.`;
  return {
    slot,
    missed: { state: 'misses', why, remedy: () => setField(install.resource, fieldFor(sidecar, install), value) },
  };
}

async function rename({ resource }: Install, { path, value }: Setting, meant: string): Promise<Remedy> {
  const [old, renamed] = await Promise.all([resource.locate(path), resource.locate([...path.slice(0, -1), meant])]);
  if (renamed.exact) return { advice: `Remove it: ${meant} is set too.`, edits: [] };
  const advice = `Rename the key to ${meant}.`;
  if (!old.address || !renamed.address) return { advice, edits: [] };
  return {
    advice,
    edits: [
      { ...old.address, action: 'remove' },
      { ...renamed.address, action: 'set', value: String(value) },
    ],
  };
}

function dead(setting: Setting, { why, meant }: Explanation, install: Install): Verdict {
  return { state: 'dead', why, ...(meant !== undefined && { remedy: () => rename(install, setting, meant) }) };
}

function contributionOf(setting: Setting, install: Install): Contribution {
  const { resource, bundle, slots, group } = install;
  const { path, key, value, rank } = setting;
  const reached = bundle.filter((bundled) => setting.reaches(bundled));
  const explanation = reached.length === 0 ? setting.whyDead(bundle) : undefined;
  if (reached.length === 0 && !explanation) return {};
  if (typeof value !== 'string') throw new Refusal(resource, path, `${key} must be a string`);

  // It may reach a component that the table lacks, so its image is judged as if it did.
  if (install.open && explanation && !explanation.recognised) {
    const remedy = (wanted?: string) => setField(resource, path, wanted);
    return {
      slots: [operatorSlot(resource, path, { image: value, field: key, container: key, group, assumed: true, remedy })],
    };
  }

  const override: Override = {
    entry: entryAt('knative', key, value, resource.locate, path),
    stage: 'operator',
    rank,
    targets: [resource.target],
    literal: [NAME],
    rewrite(image, slot) {
      const bundled = slots.get(slot);
      return bundled && reached.includes(bundled) ? [wholeName(image, setting.gives?.(bundled) ?? value)] : [];
    },
    judged: {
      target: resource.target,
      idle: explanation
        ? dead(setting, explanation, install)
        : { state: 'dormant', why: `spec.${reached[0]?.off} is not enabled.` },
      outranked: setting.fallback ? { state: 'dormant', why: 'Every container has a key of its own.' } : undefined,
      namedFor: !setting.fallback && reached[0]?.cached === SIDECAR_CACHE ? sidecarMiss(value, install) : undefined,
    },
  };
  return { overrides: [override] };
}

function assumptionsOf(resource: Held, spec: KnativeSpec, release: string, exact: boolean): Contribution[] {
  const name = showResource(resource);
  const assumed = `the images of release ${release} are assumed`;
  const doubts: [field: string, holds: boolean, message: string][] = [
    [
      'version',
      !exact,
      `${name} asks for version ${spec.version}, which is not in the table; ${assumed}. An operator that does not bundle that version installs nothing.`,
    ],
    ['manifests', spec.manifests.length > 0, `${name} takes its manifests from URLs, which were not read; ${assumed}.`],
    [
      'additionalManifests',
      spec.additionalManifests.length > 0,
      `${name} adds manifests from URLs, which were not read; they may hold more images.`,
    ],
  ];
  return doubts
    .filter(([, holds]) => holds)
    .map(([field, , message]) => assumption(resource, ['spec', field], message));
}

function contributeOne(resource: Held, scene: Scene): Contribution {
  const spec = readSpec(specSchema, resource);
  const { release, exact } = releaseOf(resource, spec);
  const floating = /^(?:latest)?$/i.test(spec.version);
  const fromUrls = spec.manifests.length + spec.additionalManifests.length > 0;
  const install: Install = {
    resource,
    spec,
    group: groupOf(resource, scene),
    bundle: bundleOf(resource.kind, release, spec),
    slots: new Map(),
    open: fromUrls || (!exact && minorOf(spec.version) !== minorOf(release)),
  };
  for (const bundled of install.bundle.filter(({ off }) => !off)) {
    const slot = operatorSlot(resource, OVERRIDES, {
      image: bundled.image,
      field: describe(bundled),
      container: bundled.id.slice(bundled.id.indexOf('/') + 1),
      group: install.group,
      assumed: !exact || spec.manifests.length > 0,
      remedy: (wanted) => setField(resource, fieldFor(bundled, install), wanted),
    });
    install.slots.set(slot, bundled);
  }
  const note = `${showResource(resource)} installs the newest release that its operator bundles, taken to be ${release}.`;
  return joined(
    { slots: [...install.slots.keys()], notes: floating ? [note] : [] },
    ...settingsOf(spec).map((setting) => contributionOf(setting, install)),
    ...assumptionsOf(resource, spec, release, exact),
  );
}

/** KnativeServing and KnativeEventing. */
export const contribute: Contribute = (resources, scene) =>
  resources.map((resource) => unlessRefused(() => contributeOne(resource, scene)));
