import type { ResourceType } from '../model/resource.ts';

/** API groups whose objects configure a tool and never reach a cluster. */
const TOOL_GROUPS = new Set([
  'backstage.io',
  'chainsaw.kyverno.io',
  'cli.kyverno.io',
  'ctlptl.dev',
  'eksctl.io',
  'k3d.io',
  'kbld.k14s.io',
  'kind.sigs.k8s.io',
  'kind.x-k8s.io',
  'kpt.dev',
  'kustomize.config.k8s.io',
  'kuttl.dev',
  'scaffolder.backstage.io',
  'scorecard.operatorframework.io',
  'skaffold',
  'vendir.k14s.io',
]);

export const configuresTool = ({ group }: ResourceType): boolean => TOOL_GROUPS.has(group);

/** By API group, the kinds that name no image that is pulled; `*` for all of the group's. */
const WITHOUT_IMAGES: Record<string, string> = {
  '': 'Secret Service ServiceAccount Endpoints Event LimitRange ResourceQuota PersistentVolume Node',
  'admissionregistration.k8s.io':
    'ValidatingWebhookConfiguration MutatingWebhookConfiguration ValidatingAdmissionPolicy',
  'apiextensions.k8s.io': '*',
  'apiregistration.k8s.io': '*',
  autoscaling: '*',
  'coordination.k8s.io': '*',
  'discovery.k8s.io': '*',
  'events.k8s.io': '*',
  'flowcontrol.apiserver.k8s.io': '*',
  'networking.k8s.io': '*',
  policy: '*',
  'rbac.authorization.k8s.io': '*',
  'scheduling.k8s.io': '*',
  // Secrets by other names
  'bitnami.com': 'SealedSecret',
  'external-secrets.io': '*',
  'isindir.github.com': 'SopsSecret',
  // They match, watch or report on images
  'aquasecurity.github.io': '*',
  'argocd-image-updater.argoproj.io': '*',
  'config.openshift.io': 'ImageDigestMirrorSet ImageTagMirrorSet',
  'constraints.gatekeeper.sh': '*',
  'eraser.sh': 'ImageList',
  'image.toolkit.fluxcd.io': '*',
  'kargo.akuity.io': '*',
  'policy.sigstore.dev': '*',
  'templates.gatekeeper.sh': '*',
  // They push images
  'kpack.io': 'Image Builder ClusterBuilder',
  // Common, and large or many
  'cert-manager.io': '*',
  'gateway.networking.k8s.io': '*',
  'grafana.integreatly.org': 'GrafanaDashboard',
  'monitoring.coreos.com': 'PrometheusRule ServiceMonitor PodMonitor Probe ScrapeConfig AlertmanagerConfig',
  'networking.istio.io': '*',
  'security.istio.io': '*',
};
const withoutImages = new Map(Object.entries(WITHOUT_IMAGES).map(([group, kinds]) => [group, kinds.split(' ')]));

/** Whether a resource can be skipped without being parsed. */
export const holdsNoImages = ({ group, kind }: ResourceType): boolean =>
  TOOL_GROUPS.has(group) || (withoutImages.get(group)?.some((listed) => listed === '*' || listed === kind) ?? false);

/** Where the kinds that Kubernetes comes with keep their pod. */
export const POD_PATHS = new Map([
  ['Pod', 'spec'],
  ['CronJob', 'spec.jobTemplate.spec.template.spec'],
  ...['Deployment', 'StatefulSet', 'DaemonSet', 'ReplicaSet', 'Job'].map(
    (kind) => [kind, 'spec.template.spec'] as const,
  ),
]);

/** By API group, image fields that neither their key nor their value's shape would give away. */
export const KNOWN_FIELDS = new Map([
  ['pkg.crossplane.io', ['spec.package']],
  ['kubefledged.io', ['spec.cacheSpec.images']],
]);

/** Groups that describe cloud machines, where `image: ubuntu` is a disk. */
export const describesMachines = (group: string): boolean =>
  /(?:\bcluster\.x-k8s\.io|\.upbound\.io|\.cnrm\.cloud\.google\.com|^karpenter\..*|^machine\.openshift\.io)$/.test(
    group,
  );
