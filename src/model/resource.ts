import type { Locator, Path } from './place.ts';

export type Mapping = Record<string, unknown>;

export const isMapping = (value: unknown): value is Mapping =>
  typeof value === 'object' && value !== null && !Array.isArray(value);

export function valueAt(root: unknown, path: Path): unknown {
  let node = root;
  for (const step of path) {
    if (typeof node !== 'object' || node === null || !Object.hasOwn(node, step)) return undefined;
    node = (node as Mapping)[step];
  }
  return node;
}

export function stringAt(root: unknown, ...path: Path): string | undefined {
  const value = valueAt(root, path);
  return typeof value === 'string' ? value : undefined;
}

export function listAt(root: unknown, ...path: Path): unknown[] {
  const value = valueAt(root, path);
  return Array.isArray(value) ? value : [];
}

export function mappingAt(root: unknown, ...path: Path): Mapping {
  const value = valueAt(root, path);
  return isMapping(value) ? value : {};
}

export interface ResourceId {
  kind: string;
  name: string;
  namespace?: string;
}

export interface ResourceType {
  /** The API group; empty for the core group. */
  group: string;
  kind: string;
}

/** A Kubernetes object as read from a manifest or from a tool's output. */
export interface Resource extends ResourceId, ResourceType {
  body: Mapping;
}

/** A resource that an override provider or a GitOps renderer has claimed. */
export interface Claimed extends Resource {
  locate: Locator;
}

export const showResource = ({ kind, namespace, name }: ResourceId): string =>
  [kind, namespace, name].filter(Boolean).join('/');
