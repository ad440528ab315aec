interface Retired {
  prefix: string;
  /** Completes "…, which". */
  state: string;
  /** What to use instead. */
  advice: string;
  /** The prefix under which the same images are served, where the paths and tags are known to carry over. */
  movedTo?: string;
  /** Only the tag `latest` is still served. */
  keepsLatest?: boolean;
}

const KUBERNETES = { advice: 'Use registry.k8s.io.', movedTo: 'registry.k8s.io' };

export const RETIRED: Retired[] = [
  { prefix: 'k8s.gcr.io', state: 'has been frozen since April 2023', ...KUBERNETES },
  { prefix: 'gcr.io/google_containers', state: 'has been deprecated since 2018', ...KUBERNETES },
  { prefix: 'gcr.io/google-containers', state: 'has been deprecated since 2018', ...KUBERNETES },
  {
    prefix: 'gcr.io/kubebuilder',
    state: 'was retired in March 2025',
    advice: 'kube-rbac-proxy is at quay.io/brancz/kube-rbac-proxy, where tags may differ.',
  },
  { prefix: 'gcr.io/tekton-releases', state: 'closed in 2025', advice: 'Tekton publishes to ghcr.io/tektoncd.' },
  { prefix: 'docker.pkg.github.com', state: 'closed in February 2025', advice: 'Its successor is ghcr.io.' },
  {
    prefix: 'docker.io/bitnami',
    state: 'stopped serving versioned tags in August 2025',
    advice: 'They are at docker.io/bitnamilegacy, which gets no updates.',
    movedTo: 'docker.io/bitnamilegacy',
    keepsLatest: true,
  },
  {
    prefix: 'public.ecr.aws/bitnami',
    state: 'was retired in June 2026',
    advice: 'It has no free successor; older tags are at docker.io/bitnamilegacy, which gets no updates.',
  },
  {
    prefix: 'registry.opensource.zalan.do',
    state: 'is being shut down',
    advice: 'Its projects publish to ghcr.io.',
  },
];
