import type { Surroundings } from '../model/gitops.ts';
import { type ResourceId, type ResourceType, stringAt } from '../model/resource.ts';
import type { Rendering } from '../model/render.ts';
import type { Declaration, Target } from '../model/target.ts';
import { RenderError } from '../system/errors.ts';
import { readingFile } from '../yaml/parse.ts';
import { readResources } from '../yaml/resources.ts';

const identityOf = (resource: ResourceId & ResourceType, namespace = ''): string =>
  [resource.group, resource.kind, resource.namespace ?? namespace, resource.name].join('/');

/** Only plain manifests tell what they hold without a render. */
async function identitiesIn({ spec }: Declaration, namespace: string | undefined, { tree, sources }: Surroundings) {
  if (spec.kind !== 'manifests') return [];
  try {
    const files = spec.checkout ? await sources.checkout(spec.checkout) : tree;
    return spec.files
      .flatMap((file) => readingFile(file, () => readResources(files.text(file))))
      .filter(({ body }) => stringAt(body, 'metadata', 'name'))
      .map((resource) => identityOf(resource, namespace));
  } catch (error) {
    // Its own target reports that.
    if (error instanceof RenderError) return [];
    throw error;
  }
}

/** The sources of one Application, in their order. Of two resources with one identity, Argo CD applies the later. */
export async function withReplacements(
  sources: Declaration[],
  namespace: string | undefined,
  surroundings: Surroundings,
): Promise<Declaration[]> {
  const later = await Promise.all(sources.slice(1).map((source) => identitiesIn(source, namespace, surroundings)));
  return sources.map((source, index) => {
    const ids = later.slice(index).flat();
    return ids.length > 0 ? { ...source, replaced: { ids, namespace } } : source;
  });
}

/** What is left of a source of an Application once the later ones have replaced their namesakes. */
export function withoutReplaced(rendering: Rendering, { replaced }: Target): Rendering {
  if (!replaced) return rendering;
  const ids = new Set(replaced.ids);
  return {
    ...rendering,
    resources: rendering.resources.filter((each) => !ids.has(identityOf(each, replaced.namespace))),
  };
}
