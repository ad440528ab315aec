import { optsOutOfVariables } from '../gitops/kinds.ts';
import type { Deployed, Entry, Slot } from '../model/record.ts';
import { showResource } from '../model/resource.ts';
import type { Target } from '../model/target.ts';
import type { Policy } from '../policy/policy.ts';
import { groupBy, unique } from '../system/collections.ts';
import { applySplices, type Contribute, entryAt, type Override } from './override.ts';
import { expansions, followsRegistry, references, substitute, type Syntax, type ValueOf } from './variables.ts';

const RANK = { flux: 0, policy: 1, fluxDefault: 2, undefined: 3 };
const WORKLOAD = /^(?:Pod|Deployment|DaemonSet|StatefulSet|ReplicaSet|Job|CronJob)$/;

interface Definition {
  entry: Entry;
  value: string;
}

const valuesOf =
  (definitions: Map<string, Definition>): ValueOf =>
  (name) =>
    definitions.get(name)?.value;

const overridesOf = (definitions: Map<string, Definition>, syntax: Syntax, rank: number, targets: Target[]) =>
  [...definitions].map(([name, { entry }]): Override => ({
    entry,
    stage: 'variables',
    rank,
    targets,
    rewrite: (image) =>
      expansions(
        references(image, syntax).filter((reference) => reference.name === name),
        valuesOf(definitions),
      ),
  }));

/** What Flux makes of a variable that nothing defines. One that hides the registry is left to be `unresolved-image`. */
function undefinedOverrides(target: Target, valueOf: ValueOf, isExempt: (slot: Slot) => boolean): Override[] {
  const lacking = (image: string) =>
    references(image, 'flux').filter(
      ({ name, start }) =>
        name !== '' && valueOf(name) === undefined && followsRegistry(substitute(image.slice(0, start), valueOf)),
    );
  const shown = ({ image }: Slot) =>
    unique(lacking(image).map(({ start, end }) => image.slice(start, end))).join(' and ');
  const common = { stage: 'variables' as const, rank: RANK.undefined, targets: [target] };
  const emptied: Override = {
    ...common,
    rewrite: (image, slot) => (slot.bundled || isExempt(slot) ? [] : expansions(lacking(image), () => '')),
    blame: (slot) =>
      `${target.name} does not define ${shown(slot)}, so Flux puts in an empty string or, from 1.9 of its controller, fails.`,
  };
  // Anywhere but in a container's image, the program that reads it may fill it in.
  const isPulledAsIs = (slot: Slot) =>
    isExempt(slot) && WORKLOAD.test(slot.resource.kind) && slot.field.endsWith('].image');
  const kept: Override = {
    ...common,
    literal: ['${'],
    rewrite: (image, slot) =>
      (isPulledAsIs(slot) ? lacking(image) : []).map(({ start, end }) => ({
        start,
        end,
        text: image.slice(start, end),
      })),
    blame: (slot) => `Flux substitutes no variables here, so ${shown(slot)} reaches the cluster as written.`,
  };
  return [emptied, kept];
}

function fluxOverrides({ target, claimed }: Deployed, policy: Policy): Override[] {
  const { variables, noOtherVariables, variant } = target;
  if (!variables && !noOtherVariables) return [];
  const definitions = new Map<string, Definition>();
  for (const [name, { value, at, secret }] of Object.entries(variables ?? {})) {
    definitions.set(name, { value, entry: entryAt('flux', `\${${name}}`, secret ? '(secret)' : value, at, []) });
  }
  const defaults: Override = {
    stage: 'variables',
    rank: RANK.fluxDefault,
    targets: [target],
    rewrite: (image) => expansions(references(image, 'flux'), valuesOf(definitions)),
  };
  const exempt = new Set(claimed.filter(({ body }) => optsOutOfVariables(body)).map(showResource));
  const isExempt = (slot: Slot) => !variables || (exempt.size > 0 && exempt.has(showResource(slot.resource)));
  const defined = [...overridesOf(definitions, 'flux', RANK.flux, [target]), defaults].map((override): Override => ({
    ...override,
    // An operator's resource has its variables already.
    rewrite: (image, slot) => (slot.bundled || isExempt(slot) ? [] : override.rewrite(image, slot)),
  }));
  if (!noOtherVariables) return defined;
  const known = valuesOf(new Map([...policyVariables(policy, variant), ...definitions]));
  return [...defined, ...undefinedOverrides(target, known, isExempt)];
}

/** The policy's `variables` for one variant, whose own go first. */
function policyVariables(policy: Policy, variant: string | undefined): Map<string, Definition> {
  const definitions = new Map<string, Definition>();
  const define = (variables: Record<string, string>, ...path: string[]) => {
    for (const [name, value] of Object.entries(variables)) {
      definitions.set(name, { value, entry: entryAt('policy', `\${${name}}`, value, policy.locate, [...path, name]) });
    }
  };
  define(policy.variables, 'variables');
  if (variant !== undefined) define(policy.variants[variant]?.variables ?? {}, 'variants', variant, 'variables');
  return definitions;
}

/** A field that decides which images there are, such as a version, with the policy's variables put in. */
export const afterPipeline = (text: string, { variant }: Target, policy: Policy): string =>
  applySplices(text, expansions(references(text, 'pipeline'), valuesOf(policyVariables(policy, variant))));

/** What Flux and the deployment pipeline put in for placeholders. */
export const contributeVariables: Contribute = (_resources, { deployed, targets, policy }) => [
  { overrides: deployed.flatMap((each) => fluxOverrides(each, policy)) },
  ...[...groupBy(targets, ({ variant }) => variant)].map(([variant, members]) => ({
    overrides: overridesOf(policyVariables(policy, variant), 'pipeline', RANK.policy, members),
  })),
];
