import type { Slot } from '../../model/record.ts';
import { showResource } from '../../model/resource.ts';
import { groupBy } from '../../system/collections.ts';
import { groupOf, joined, operatorSlot } from '../operator.ts';
import type { Contribute, Contribution, Held, Scene } from '../override.ts';
import { nearestSeen, nearestTo, sees } from '../../targets/nearness.ts';
import { Refusal, unlessRefused } from '../shape.ts';
import { type Component, componentsOf } from './components.ts';
import { chooseImageSet, digestOverrides, ignoredImageSet, lacks, missingKeys } from './image-set.ts';
import { readInstallation, refuseUnsupported } from './installation.ts';
import { isTigeraOperator } from './kinds.ts';
import { namingOverrides, namingRemedy, strayOverrides } from './naming.ts';
import { envOf, runningRelease } from './version.ts';

const SINGLETON_NAMES = ['default', 'tigera-secure'];

/** The ImageSets that some Installation has a use for, and the name that the others should have had. */
interface ImageSetUse {
  accepted: Set<Held>;
  ignored: Map<Held, string>;
}

const isBase = ({ kind, name }: Held): boolean => kind === 'Installation' && name === 'default';
const isSwitch = ({ kind, name }: Held): boolean =>
  kind === 'EgressGateway' || (kind !== 'Installation' && kind !== 'ImageSet' && SINGLETON_NAMES.includes(name));

function contributeOne(
  base: Held,
  members: Held[],
  operator: Held | undefined,
  use: ImageSetUse,
  scene: Scene,
): Contribution {
  const overlay = members.find(({ kind, name }) => kind === 'Installation' && name === 'overlay');
  const sets = members.filter(({ kind }) => kind === 'ImageSet');
  const installation = readInstallation(base, overlay);
  const running = runningRelease(base, operator, sets, installation.variant, scene);
  const { release, assumed } = running;
  if (!assumed) refuseUnsupported(installation, release);

  const set = chooseImageSet(sets, installation.variant, running);
  for (const other of sets) {
    if (set) use.accepted.add(other);
    else use.ignored.set(other, release.imageSetName(installation.variant));
  }

  const nativeApi = release.isAtLeast(42) && envOf(operator, 'CALICO_API_GROUP') === 'projectcalico.org/v3';
  const components = componentsOf({ installation, release, nativeApi, switches: members.filter(isSwitch) });
  const group = groupOf(base, scene);
  const slots = new Map<Slot, Component>();
  for (const component of components.filter((each) => each.runs && !lacks(set, each))) {
    const { image, name, owner } = component;
    const remedy = (wanted?: string) => namingRemedy(installation, image, wanted);
    const supplied = { image, field: `component ${name} of ${owner}`, container: name, group, assumed, remedy };
    slots.set(operatorSlot(base, ['spec', 'registry'], supplied), component);
  }
  return joined(
    { slots: [...slots.keys()], overrides: namingOverrides(installation, release, [...slots.keys()]) },
    set ? { overrides: digestOverrides(set, components, slots), problems: missingKeys(set, components) } : {},
    { overrides: strayOverrides(installation) },
    running.doubt,
  );
}

function withoutBase(resource: Held): Contribution {
  const note = `${showResource(resource)} has no Installation named default to go with it, so its images were not checked.`;
  return { notes: [note] };
}

function refuseMisnamed(resource: Held): Contribution {
  if (resource.kind !== 'Installation' || [...SINGLETON_NAMES, 'overlay'].includes(resource.name)) return {};
  throw new Refusal(resource, ['metadata', 'name'], 'an Installation must be named default or overlay');
}

/** Each other resource goes with its nearest Installation, so that one cluster never takes another's ImageSet. */
export const contribute: Contribute = (resources, scene) => {
  const bases = resources.filter(isBase);
  const operators = resources.filter(isTigeraOperator);
  const others = resources.filter((resource) => !isBase(resource) && !isTigeraOperator(resource));
  const homes = new Map(
    others.map((resource) => [
      resource,
      nearestTo(
        resource.target,
        bases.filter((base) => sees(base.target, resource.target)),
      ),
    ]),
  );
  const use: ImageSetUse = { accepted: new Set(), ignored: new Map() };

  const installed = bases.map((base) => {
    const namesakes = groupBy(
      others.filter((resource) => homes.get(resource)?.includes(base)),
      showResource,
    );
    const members = [...namesakes.values()].flatMap((rivals) => nearestSeen(base.target, rivals) ?? []);
    return unlessRefused(() => contributeOne(base, members, nearestSeen(base.target, operators), use, scene));
  });
  const ignored = [...use.ignored].filter(([set]) => !use.accepted.has(set));
  return [
    ...installed,
    { overrides: ignored.map(([set, wanted]) => ignoredImageSet(set, wanted)) },
    ...others.map((resource) => unlessRefused(() => refuseMisnamed(resource))),
    ...others.filter((resource) => homes.get(resource)?.length === 0).map(withoutBase),
  ];
};
