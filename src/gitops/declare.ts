import type { Surroundings } from '../model/gitops.ts';
import type { Claimed } from '../model/resource.ts';
import type { Declaration } from '../model/target.ts';
import { holdsSecret } from './substitute.ts';
import { headingOf, orUnknown } from './unknown.ts';

type Reader = (object: Claimed, surroundings: Surroundings) => Promise<Declaration[]>;

const READERS: Record<string, () => Promise<Reader>> = {
  Kustomization: async () => (await import('./flux/kustomization.ts')).declareKustomization,
  HelmRelease: async () => (await import('./flux/release.ts')).declareRelease,
  ResourceSet: async () => (await import('./flux/resource-set.ts')).declareResourceSet,
  Application: async () => (await import('./argo/application.ts')).declareApplication,
  ApplicationSet: async () => (await import('./argo/application-set.ts')).declareApplicationSet,
};

const hidden = <T>(part: T): T => ({ ...part, secret: true });

function withSecretValues(declaration: Declaration): Declaration {
  const { spec } = declaration;
  if (spec.kind === 'kustomize') return { ...declaration, spec: { ...spec, edits: spec.edits && hidden(spec.edits) } };
  if (spec.kind !== 'chart') return declaration;
  const values = spec.values.map((layer) => ('at' in layer ? hidden(layer) : layer));
  return { ...declaration, spec: { ...spec, values, postRenderers: spec.postRenderers?.map(hidden) } };
}

/** What a GitOps object asks its controller to deploy. Whatever cannot be known is declared as unknown. */
export async function declare(object: Claimed, surroundings: Surroundings): Promise<Declaration[]> {
  const read = await READERS[object.kind]?.();
  const declarations = read ? await orUnknown(headingOf(object), () => read(object, surroundings)) : [];
  return holdsSecret(object) ? declarations.map(withSecretValues) : declarations;
}
