import * as v from 'valibot';
import type { ResourceType } from '../model/resource.ts';

const text = v.pipe(v.string(), v.nonEmpty('it must not be empty'));
const field = v.pipe(text, v.regex(/^[^.\s]+(?:\.[^.\s]+)*$/, 'write a dotted path, such as spec.server.image'));
const fields = (what: string) =>
  v.optional(
    v.pipe(
      v.union([field, v.array(field)]),
      v.description(`The field that ${what}; of several, the first that is set`),
    ),
  );

const operatorImage = v.strictObject({
  name: v.pipe(text, v.description('What reports call the component')),
  default: v.pipe(text, v.description('The image that the operator runs when no field is set')),
  image: fields('replaces the whole name'),
  repository: fields('replaces all but the tag and digest'),
  registry: fields('replaces the host'),
  tag: fields('replaces the tag and digest'),
  when: v.optional(v.pipe(field, v.description('The component runs only if this field is set and not false'))),
  unless: v.optional(v.pipe(field, v.description('The component does not run if this field is set and not false'))),
});

export const operatorSchema = v.strictObject({
  kind: text,
  group: v.optional(v.pipe(text, v.description('The API group, if other groups have a kind of that name'))),
  images: v.pipe(v.array(operatorImage), v.nonEmpty('it must list at least one image')),
});

type Operator = v.InferOutput<typeof operatorSchema>;
export type OperatorImage = v.InferOutput<typeof operatorImage>;

export const isOperatorOf = ({ kind, group }: Operator, type: ResourceType): boolean =>
  kind === type.kind && (group === undefined || group === type.group);
