import { dump } from 'js-yaml';
import { documents } from './manifests.mjs';
import { randomFrom, times } from './random.mjs';

const HELPERS = `{{- define "name" -}}{{ printf "%s-%s" .Release.Name .Chart.Name | trunc 63 | trimSuffix "-" }}{{- end }}
{{- define "labels" -}}
app.kubernetes.io/name: {{ .Chart.Name }}
app.kubernetes.io/instance: {{ .Release.Name }}
app.kubernetes.io/version: {{ .Chart.AppVersion | quote }}
{{- end }}
{{- define "image" -}}{{ .registry }}/{{ .repository }}:{{ .tag }}{{- end }}
`;

const header = (apiVersion, kind) => `apiVersion: ${apiVersion}
kind: ${kind}
metadata:
  name: {{ include "name" . }}
  labels: {{- include "labels" . | nindent 4 }}
`;

const DEPLOYMENT = `${header('apps/v1', 'Deployment')}spec:
  replicas: {{ .Values.replicas }}
  selector:
    matchLabels: {{- include "labels" . | nindent 6 }}
  template:
    metadata:
      labels: {{- include "labels" . | nindent 8 }}
      annotations:
        checksum/config: {{ toYaml .Values.config | sha256sum }}
    spec:
      containers:
        - name: app
          image: {{ include "image" .Values.image | quote }}
          resources: {{- toYaml .Values.resources | nindent 12 }}
        - name: reloader
          image: {{ include "image" .Values.reloader.image | quote }}
`;

const optional = (key, apiVersion, kind) =>
  `{{- if .Values.${key}.enabled }}\n${header(apiVersion, kind)}spec: {{- toYaml .Values.${key}.spec | nindent 2 }}\n{{- end }}\n`;

const TEMPLATES = {
  '_helpers.tpl': HELPERS,
  'deployment.yaml': DEPLOYMENT,
  'account.yaml': header('v1', 'ServiceAccount'),
  'config.yaml': `${header('v1', 'ConfigMap')}data: {{- toYaml .Values.config | nindent 2 }}\n`,
  'service.yaml': optional('service', 'v1', 'Service'),
  'ingress.yaml': optional('ingress', 'networking.k8s.io/v1', 'Ingress'),
  'budget.yaml': optional('budget', 'policy/v1', 'PodDisruptionBudget'),
};

/** Each chart runs two images, which its templates assemble from values. The first one's tag is 1.0.0. */
export function* charts(count, registry) {
  const random = randomFrom('charts');
  for (let index = 0; index < count; index++) {
    const name = `app-${index}`;
    const values = {
      image: { registry, repository: `acme/${name}`, tag: '1.0.0' },
      reloader: { image: { registry, repository: 'acme/reloader', tag: random.version() } },
      replicas: 1,
      resources: { requests: { cpu: '100m', memory: '100Mi' } },
      config: Object.fromEntries(times(60, (key) => [`${random.word()}${key}`, random.sentence()])),
      service: { enabled: true, spec: { ports: [{ port: 80 }] } },
      ingress: { enabled: false, spec: {} },
      budget: { enabled: false, spec: {} },
    };
    yield [`charts/${name}/Chart.yaml`, dump({ apiVersion: 'v2', name, version: '1.0.0', appVersion: '1.0.0' })];
    yield [`charts/${name}/values.yaml`, dump(values)];
    for (const [file, text] of Object.entries(TEMPLATES)) yield [`charts/${name}/templates/${file}`, text];
  }
}

const flux = (group, kind, name, spec) => ({
  apiVersion: `${group}.toolkit.fluxcd.io/${group === 'helm' ? 'v2' : 'v1'}`,
  kind,
  metadata: { name, namespace: 'apps' },
  spec,
});

/** A Flux cluster: for each release a Kustomization, which leads to a HelmRelease that moves a chart to `registry`. */
export function* cluster(count, registry) {
  const sourceRef = { kind: 'GitRepository', name: 'own' };
  yield* charts(count, 'quay.io');
  yield [
    'cluster/source.yaml',
    documents([flux('source', 'GitRepository', 'own', { url: 'https://git.invalid/own' })]),
  ];
  for (const name of times(count, (index) => `app-${index}`)) {
    const values = { image: { registry }, reloader: { image: { registry } } };
    const release = flux('helm', 'HelmRelease', name, {
      chart: { spec: { chart: `./charts/${name}`, sourceRef } },
      values,
    });
    yield [
      `cluster/${name}.yaml`,
      documents([flux('kustomize', 'Kustomization', name, { path: `./apps/${name}`, sourceRef })]),
    ];
    yield [`apps/${name}/kustomization.yaml`, dump({ resources: ['release.yaml'] })];
    yield [`apps/${name}/release.yaml`, documents([release])];
  }
}
