import type { Problem } from '../../model/record.ts';
import { showResource } from '../../model/resource.ts';
import { assumption, groupOf, joined, operatorSlot, setField } from '../operator.ts';
import {
  type Contribute,
  type Contribution,
  entryAt,
  type Held,
  type Override,
  type Scene,
  wholeName,
} from '../override.ts';
import { afterPipeline } from '../pipeline.ts';
import { readSpec, Refusal, unlessRefused } from '../shape.ts';
import { NAME_LEFT_TO_FLUX } from '../variables.ts';
import { minorOf } from '../versions.ts';
import { bundleOf, describe, releaseOf } from './bundle.ts';
import { dead, type Install, OVERRIDES, remedyFor, sidecarMiss } from './remedies.ts';
import { NAME, type Setting, settingsOf } from './settings.ts';
import { type KnativeSpec, specSchema } from './spec.ts';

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
      namedFor: sidecarMiss(setting, install),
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

function nameLeftToFlux(resource: Held, { registry }: KnativeSpec): Problem[] {
  if (!registry.default.includes(NAME_LEFT_TO_FLUX)) return [];
  const remedy = { advice: `Write it as $${NAME}, which Flux passes on as ${NAME}.`, edits: [] };
  return [
    {
      rule: 'unresolved-image',
      message: `Flux takes ${NAME} in spec.registry.default of ${showResource(resource)} for a variable of its own, and has no value for it. It fails or leaves the name empty, so the operator never sees it.`,
      target: resource.target,
      subject: `${showResource(resource)} ${NAME}`,
      detail: async () => ({ spot: await resource.locate(['spec', 'registry', 'default']), related: [], remedy }),
    },
  ];
}

function contributeOne(resource: Held, scene: Scene): Contribution {
  const written = readSpec(specSchema, resource);
  const spec = { ...written, version: afterPipeline(written.version, resource.target, scene.policy) };
  const { release, exact } = releaseOf(resource, spec);
  const floating = /^(?:latest)?$/i.test(spec.version);
  const fromUrls = spec.manifests.length + spec.additionalManifests.length > 0;
  const install: Install = {
    resource,
    spec,
    group: groupOf(resource, scene),
    settings: settingsOf(spec),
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
      remedy: (wanted) => remedyFor(bundled, install, wanted),
    });
    install.slots.set(slot, bundled);
  }
  const note = `${showResource(resource)} installs the newest release that its operator bundles, taken to be ${release}.`;
  return joined(
    { slots: [...install.slots.keys()], notes: floating ? [note] : [], problems: nameLeftToFlux(resource, spec) },
    ...install.settings.map((setting) => contributionOf(setting, install)),
    ...assumptionsOf(resource, spec, release, exact),
  );
}

/** KnativeServing and KnativeEventing. */
export const contribute: Contribute = (resources, scene) =>
  resources.map((resource) => unlessRefused(() => contributeOne(resource, scene)));
