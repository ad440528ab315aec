import type { Field } from '../../gitops/field.ts';
import { type Mapping, valueAt } from '../../model/resource.ts';

const MARK = 'imagegate-held-';
const PASSED = ['name', 'namespace', 'chart', 'labels', 'condition', 'inherit', 'kubeVersion', 'apiVersions'];
const TEMPLATED_LISTS = ['valuesTemplate', 'setTemplate'];
const HELD_LISTS = ['values', 'secrets'];

/** Settings that change what a release deploys, and that are not followed. */
export const UNFOLLOWED = ['transformers', 'dependencies', 'postRenderer', 'env', 'valuesPathPrefix'];
export const PATCHES = ['strategicMergePatches', 'jsonPatches'];

export const pick = (node: Field, keys: string[]): Mapping =>
  Object.fromEntries(keys.map((key) => [key, valueAt(node.mapping(), [key])]));

/** Nodes that pass through Helmfile as marks, so that each comes out knowing where it is written. */
export class Held {
  private readonly fields = new Map<unknown, Field>();

  mark(field: Field): string {
    const mark = MARK + this.fields.size;
    this.fields.set(mark, field);
    return mark;
  }

  get(mark: unknown): Field | undefined {
    return this.fields.get(mark);
  }
}

/**
 * A release, or a template for one, on which Helmfile can do nothing but inherit and fill in. It has no hooks, and
 * is not installed, so its chart is not fetched or built; `verify` carries whether it really is installed.
 */
export function inertRelease(release: Field, held: Held): Mapping {
  const marks = (key: string) => release.get(key).list((item) => held.mark(item));
  const pathsOrMarks = (key: string) =>
    release.get(key).list((item) => (typeof item.value === 'string' ? item.value : held.mark(item)));
  // `adopt` is any list of strings that is inherited and has no effect.
  const extras = [...UNFOLLOWED, ...PATCHES].filter((key) => release.get(key).isSet);
  return {
    ...pick(release, [...PASSED, ...TEMPLATED_LISTS, 'version', 'missingFileHandler', 'skipSchemaValidation']),
    ...Object.fromEntries(HELD_LISTS.map((key) => [key, pathsOrMarks(key)])),
    ...Object.fromEntries(['set', 'setString'].map((key) => [key, marks(key).map((name) => ({ name }))])),
    adopt: extras.length > 0 ? [held.mark(release)] : undefined,
    installed: false,
    verify: release.get('installed').value,
    verifyTemplate: release.get('installedTemplate').value,
  };
}
