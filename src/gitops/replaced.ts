import type { ResourceId, ResourceType } from '../model/resource.ts';
import type { Rendering } from '../model/render.ts';
import type { Target } from '../model/target.ts';

export const identityOf = (resource: ResourceId & ResourceType, namespace = ''): string =>
  [resource.group, resource.kind, resource.namespace ?? namespace, resource.name].join('/');

/** What is left of a source of an Application once the later ones have replaced their namesakes. */
export function withoutReplaced(rendering: Rendering, { replaced }: Target): Rendering {
  if (!replaced) return rendering;
  const ids = new Set(replaced.ids);
  return {
    ...rendering,
    resources: rendering.resources.filter((each) => !ids.has(identityOf(each, replaced.namespace))),
  };
}
