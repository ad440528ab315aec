import { type Mapping, type ResourceType, stringAt } from '../model/resource.ts';

const typeName = ({ group, kind }: ResourceType): string => `${group}/${kind}`;

const DECLARING = new Set([
  'fluxcd.controlplane.io/ResourceSet',
  'kustomize.toolkit.fluxcd.io/Kustomization',
  'helm.toolkit.fluxcd.io/HelmRelease',
  'argoproj.io/Application',
  'argoproj.io/ApplicationSet',
]);

const REFERENTS = new Set(['fluxcd.controlplane.io/FluxInstance', 'fluxcd.controlplane.io/ResourceSetInputProvider']);
const SOURCE_GROUPS = new Set(['source.toolkit.fluxcd.io', 'source.extensions.fluxcd.io']);

/** Fixed strings, one of which is in any file that holds a GitOps object. */
export const GITOPS_MARKERS = ['fluxcd.io/v', 'fluxcd.controlplane.io/v', 'argoproj.io/v1alpha1'];

const FLUX_VERSION = /(?:(?:kustomize|helm|source)\.(?:toolkit|extensions)\.fluxcd|fluxcd\.controlplane)\.io\/v\d/;
const ARGO_KIND = /kind["']?: {0,8}["']?(?:Application(?:Set)?\b|\{\{)/;
const ANY_KIND = /kind["']?: {0,8}["']?[A-Z]/;

/** Tells GitOps objects, and templates of them, from what shares their markers, such as Rollouts and Workflows. */
export const mayHoldGitOps = (text: string): boolean =>
  FLUX_VERSION.test(text) || (text.includes('argoproj.io/v1alpha1') && (ARGO_KIND.test(text) || !ANY_KIND.test(text)));

/** Whether an object of this type asks a controller to deploy something. */
export const declaresTargets = (type: ResourceType): boolean => DECLARING.has(typeName(type));

/** Whether GitOps objects refer to objects of this type. A FluxInstance stands for the source that it creates. */
export const isReferent = (type: ResourceType): boolean =>
  SOURCE_GROUPS.has(type.group) || REFERENTS.has(typeName(type));

/** Whether it holds resources or patches, whose images are worth a search where they are not followed. */
export const holdsTemplates = (type: ResourceType): boolean =>
  type.group === 'fluxcd.controlplane.io' && type.kind !== 'ResourceSetInputProvider';

/** The label of the Secrets in which Argo CD keeps each cluster's name and URL. */
export const ARGO_SECRET_TYPE = 'argocd.argoproj.io/secret-type';

/** Whether Flux puts no variables into this object. */
export const optsOutOfVariables = (body: Mapping): boolean =>
  ['labels', 'annotations'].some(
    (place) => stringAt(body, 'metadata', place, 'kustomize.toolkit.fluxcd.io/substitute') === 'disabled',
  );
