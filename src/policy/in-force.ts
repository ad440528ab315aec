import path from 'node:path';
import type { CheckOptions } from '../model/options.ts';
import { PathSet } from '../repo/path-set.ts';
import { inside } from '../repo/paths.ts';
import type { Revision } from '../repo/revision.ts';
import { uniqueBy } from '../system/collections.ts';
import { NoVerdict } from '../system/errors.ts';
import { loadPolicy } from './load.ts';
import type { Policy } from './policy.ts';
import type { PolicyFile } from './schema.ts';

/** The policies that one side of a comparison must satisfy. The first is its own. */
export type Policies = [Policy, ...Policy[]];

export interface InForce {
  head: Policies;
  base: Policies;
  /** Whether the change alters the policy, and so touches every target. */
  changed: boolean;
  notes: string[];
}

const same = (a: unknown, b: unknown) => JSON.stringify(a) === JSON.stringify(b);

const mirrorFiles = (policy: Policy): string[] =>
  [policy, ...Object.values(policy.variants)]
    .flatMap(({ overrides }) => overrides)
    .flatMap((override) => ('file' in override ? (inside('.', override.file) ?? []) : []));

function editedKeys(head: Policy, base: Policy, changed: string[]): string[] {
  const keys = Object.keys({ ...head, ...base }).filter((key) => key !== 'file') as (keyof PolicyFile)[];
  const mirrorsChanged = new PathSet(mirrorFiles(head)).overlaps(changed);
  return keys.filter((key) => !same(head[key], base[key]) || (key === 'overrides' && mirrorsChanged));
}

function heldBackNotes(edited: string[]): string[] {
  const keys = edited.filter((key) => key !== 'targets' && key !== 'mirrors');
  if (keys.length === 0) return [];
  return [
    `This change edits the policy (${keys.join(', ')}). What it tightens counts now; what it loosens counts once merged, ` +
      'or now with the label imagegate-approved or --policy-from head.',
  ];
}

/** With no policy in the base, the change must still pass the defaults, and may not read outside the repository. */
function adopting(head: Policy, defaults: Policy): InForce {
  const isLocal = (to: string) => to.startsWith('file:') || path.isAbsolute(to) || to.split(/[\\/]/).includes('..');
  const both: Policies = [head, { ...defaults, sources: head.sources.filter(({ to }) => !isLocal(to)) }];
  return {
    head: both,
    base: both,
    changed: true,
    notes: ['This change adds the policy, so the base is judged by it too.'],
  };
}

/** A change cannot approve itself: its head must satisfy the base's policy too. */
export function policiesInForce(root: string, head: Policy, revision: Revision, options: CheckOptions): InForce {
  let base: Policy;
  try {
    base = loadPolicy(root, revision.tree, options);
  } catch (error) {
    if (!(error instanceof NoVerdict)) throw error;
    const notes = ["The base's policy cannot be read, so the base is judged by this change's."];
    return { head: [head], base: [head], changed: true, notes };
  }
  const edited = editedKeys(head, base, revision.changed);
  if (edited.length === 0) return { head: [head], base: [base], changed: false, notes: [] };
  if (options.policyFrom?.side === 'head') {
    const notes = [`This change is judged by its own policy alone, because of ${options.policyFrom.approvedBy}.`];
    return { head: [head], base: [base.file ? base : head], changed: true, notes };
  }
  return base.file
    ? { head: [head, base], base: [base], changed: true, notes: heldBackNotes(edited) }
    : adopting(head, base);
}

/** The one policy by which targets are rendered: it shows whatever any of `policies` would. */
export function forRendering(policies: Policies): Policy {
  const fields = uniqueBy(
    policies.flatMap(({ imageFields }) => imageFields),
    (field) => JSON.stringify(field),
  );
  const inAll = (field: unknown) =>
    policies.every(({ imageFields }) => imageFields.some((other) => same(other, field)));
  return {
    ...policies[0],
    imageFields: fields.filter((field) => field.image || inAll(field)),
    operators: uniqueBy(
      policies.flatMap(({ operators }) => operators),
      (operator) => JSON.stringify(operator),
    ),
    // A redirect decides what is rendered at all, so it waits for the merge.
    sources: policies.at(-1)!.sources,
  };
}
