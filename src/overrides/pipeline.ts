import { optsOutOfVariables } from '../gitops/kinds.ts';
import type { Deployed, Entry, Slot } from '../model/record.ts';
import { showResource } from '../model/resource.ts';
import type { Target } from '../model/target.ts';
import type { Policy } from '../policy/policy.ts';
import { groupBy } from '../system/collections.ts';
import { applySplices, type Contribute, entryAt, type Override } from './override.ts';
import { expansions, references, type Syntax, type ValueOf } from './variables.ts';

const RANK = { flux: 0, policy: 1, fluxDefault: 2 };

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

function fluxOverrides({ target, claimed }: Deployed): Override[] {
  if (!target.variables) return [];
  const definitions = new Map<string, Definition>();
  for (const [name, { value, at, secret }] of Object.entries(target.variables)) {
    definitions.set(name, { value, entry: entryAt('flux', `\${${name}}`, secret ? '(secret)' : value, at, []) });
  }
  const defaults: Override = {
    stage: 'variables',
    rank: RANK.fluxDefault,
    targets: [target],
    rewrite: (image) => expansions(references(image, 'flux'), valuesOf(definitions)),
  };
  const exempt = new Set(claimed.filter(({ body }) => optsOutOfVariables(body)).map(showResource));
  // An operator's resource has its variables already.
  const isDone = (slot: Slot) => slot.bundled || (exempt.size > 0 && exempt.has(showResource(slot.resource)));
  return [...overridesOf(definitions, 'flux', RANK.flux, [target]), defaults].map((override) => ({
    ...override,
    rewrite: (image, slot) => (isDone(slot) ? [] : override.rewrite(image, slot)),
  }));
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
  { overrides: deployed.flatMap(fluxOverrides) },
  ...[...groupBy(targets, ({ variant }) => variant)].map(([variant, members]) => ({
    overrides: overridesOf(policyVariables(policy, variant), 'pipeline', RANK.policy, members),
  })),
];
