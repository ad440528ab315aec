import { findImages } from '../images/find.ts';
import { hostLength, normalize, splitName } from '../images/name.ts';
import { showPath } from '../model/place.ts';
import type { Remedy, Slot } from '../model/record.ts';
import { valueAt } from '../model/resource.ts';
import { isOperatorOf, type OperatorImage } from '../policy/operator-schema.ts';
import { literalSlot } from '../render/slot.ts';
import { groupOf, joined, operatorSlot, setField } from './operator.ts';
import {
  type Contribute,
  type Contribution,
  entryAt,
  type Held,
  type Override,
  type Scene,
  type Splice,
  wholeName,
} from './override.ts';
import { Refusal, unlessRefused } from './shape.ts';

/** The strongest first. */
const ROLES = ['image', 'repository', 'registry', 'tag'] as const;
type Role = (typeof ROLES)[number];

const repositoryEnd = (image: string): number => splitName(image).repository.length;

const SPLICES: Record<Role, (image: string, value: string) => Splice> = {
  image: wholeName,
  repository: (image, text) => ({ start: 0, end: repositoryEnd(image), text }),
  registry: (image, value) => ({ start: 0, end: hostLength(image), text: value.replace(/\/$/, '') }),
  tag: (image, value) => ({
    start: repositoryEnd(image),
    end: image.length,
    text: (value.startsWith('sha256:') ? '@' : ':') + value,
  }),
};

const fieldsOf = (component: OperatorImage): { role: Role; field: string }[] =>
  ROLES.flatMap((role) => [component[role] ?? []].flat().map((field) => ({ role, field })));

const read = ({ body }: Held, field: string): unknown => valueAt(body, field.split('.')) ?? '';
const isSet = (resource: Held, field: string): boolean =>
  read(resource, field) !== '' && read(resource, field) !== false;

function overridesOf(resource: Held, component: OperatorImage, slot: Slot): Override[] {
  return fieldsOf(component).flatMap(({ role, field }, rank): Override[] => {
    const value = read(resource, field);
    if (value === '') return [];
    if (typeof value !== 'string' && !Number.isInteger(value)) {
      throw new Refusal(resource, field.split('.'), `${field} must be a string; quote it if it looks like a number`);
    }
    return [
      {
        entry: entryAt('operator', field, String(value), resource.locate, field.split('.')),
        stage: 'operator',
        rank,
        targets: [resource.target],
        rewrite: (image, other) => (other === slot ? [SPLICES[role](image, String(value))] : []),
      },
    ];
  });
}

async function remedyOf(resource: Held, component: OperatorImage, wanted?: string): Promise<Remedy> {
  const { role, field } = fieldsOf(component).find((other) => other.role !== 'tag') ?? {};
  if (!field)
    return { advice: `The policy declares no field of ${resource.kind} that moves ${component.name}.`, edits: [] };
  if (wanted === undefined || role === 'image') return setField(resource, field.split('.'), wanted);
  const { repository } = splitName(wanted);
  const bundled = splitName(normalize(component.default)).repository;
  const path = bundled.slice(hostLength(bundled));
  const registry = repository.endsWith(path) ? repository.slice(0, -path.length) : undefined;
  return setField(resource, field.split('.'), role === 'repository' ? repository : registry);
}

function componentOf(resource: Held, component: OperatorImage, group: string): Contribution {
  const { when, unless, name } = component;
  if ((when && !isSet(resource, when)) || (unless && isSet(resource, unless))) return {};
  const slot = operatorSlot(resource, (fieldsOf(component)[0]?.field ?? 'spec').split('.'), {
    image: normalize(component.default),
    field: `component ${name}`,
    container: name,
    group,
    remedy: (wanted) => remedyOf(resource, component, wanted),
  });
  return { slots: [slot], overrides: overridesOf(resource, component, slot) };
}

function contributeOne(resource: Held, scene: Scene): Contribution {
  const components = scene.policy.operators.flatMap((operator) =>
    isOperatorOf(operator, resource) ? operator.images : [],
  );
  const declared = new Set(components.flatMap(fieldsOf).map(({ field }) => field));
  // Declaring an operator must not hide the resource's other images, such as sidecars in a pod template.
  const others = findImages(resource, scene.policy.imageFields)
    .filter(({ parts }) => !parts.some(({ path }) => declared.has(showPath(path))))
    .map((found) => literalSlot(resource.target, resource, found, resource.locate));
  const group = groupOf(resource, scene);
  return joined({ slots: others }, ...components.map((component) => componentOf(resource, component, group)));
}

/** The operators that the policy declares. */
export const contribute: Contribute = (resources, scene) =>
  resources.map((resource) => unlessRefused(() => contributeOne(resource, scene)));
