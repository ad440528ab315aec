import { type Resource, stringAt, valueAt } from '../model/resource.ts';

export const MANIFEST_FILE = /\.(ya?ml|json)$/i;

/** API groups whose objects configure a tool and never reach a cluster. */
const TOOL_GROUPS = new Set([
  'backstage.io',
  'ctlptl.dev',
  'eksctl.io',
  'k3d.io',
  'kbld.k14s.io',
  'kind.sigs.k8s.io',
  'kind.x-k8s.io',
  'kpt.dev',
  'kustomize.config.k8s.io',
  'kuttl.dev',
  'chainsaw.kyverno.io',
  'cli.kyverno.io',
  'scaffolder.backstage.io',
  'scorecard.operatorframework.io',
  'skaffold',
  'vendir.k14s.io',
]);

/** Jinja and Go template lines that switch or repeat parts of a file, and ytt's annotations. */
const CONTROL_LINE =
  /^[ \t]*(?:\{%|\{\{-? *(?:if|else|end|range|with|define|include|template)\b|#@ ?(?:load|if|for|def)\b)/m;

const WORKLOADS_WITH_SELECTOR = new Set(['Deployment', 'DaemonSet', 'StatefulSet', 'ReplicaSet']);

export const configuresTool = ({ group }: Resource): boolean => TOOL_GROUPS.has(group);

export const mayHoldManifests = (text: string): boolean => text.includes('apiVersion') && text.includes('kind');

/** For text that cannot be parsed: whether it was meant to be a manifest. */
export const looksLikeManifest = (text: string): boolean =>
  /^(?:\{? *"apiVersion"|[\t ]*"apiVersion"|apiVersion) *:/m.test(text) && /(?:^[\t ]*kind|"kind") *:/m.test(text);

export const isTemplate = (text: string): boolean => CONTROL_LINE.test(text);

/** Whether kubectl would send it to a cluster. An item of a list need not repeat its `apiVersion`. */
export function isDeployable({ body, name }: Resource, inList: boolean): boolean {
  const apiVersion = stringAt(body, 'apiVersion');
  if ((apiVersion === undefined && !inList) || apiVersion === 'builtin') return false;
  if (stringAt(body, 'metadata', 'annotations', 'config.kubernetes.io/local-config') === 'true') return false;
  return name !== '' || valueAt(body, ['spec']) !== undefined;
}

/** A workload that the API server would refuse as it stands, but that is a fine strategic merge patch. */
export const looksLikePatch = ({ group, kind, body }: Resource): boolean =>
  group === 'apps' && WORKLOADS_WITH_SELECTOR.has(kind) && valueAt(body, ['spec', 'selector']) === undefined;
