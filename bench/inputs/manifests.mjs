import { dump } from 'js-yaml';
import { randomFrom, times } from './random.mjs';

export const documents = (objects) => objects.map((object) => dump(object, { noRefs: true })).join('---\n');

const object = (apiVersion, kind, name, body) => ({
  apiVersion,
  kind,
  metadata: { name, namespace: 'apps', labels: { 'app.kubernetes.io/name': name } },
  ...body,
});

export const pod = (name, image) => object('v1', 'Pod', name, { spec: { containers: [{ name: 'app', image }] } });

function schema(random, depth) {
  const description = random.sentence();
  if (depth === 0) return { description, type: 'string' };
  const fields = times(3 + random.below(3), (index) => [`${random.word()}${index}`, schema(random, depth - 1)]);
  return { description, type: 'object', properties: Object.fromEntries(fields) };
}

function definition(random, name) {
  const versions = [{ name: 'v1', served: true, storage: true, schema: { openAPIV3Schema: schema(random, 3) } }];
  const spec = { group: 'example.com', scope: 'Namespaced', names: { kind: 'Widget', plural: name }, versions };
  return object('apiextensions.k8s.io/v1', 'CustomResourceDefinition', `${name}.example.com`, { spec });
}

function component(random, name, image) {
  const settings = times(8, (index) => [`${random.word()}-${index}`, random.sentence()]);
  const container = {
    name,
    image,
    args: times(3, () => `--${random.word()}=${random.word()}`),
    env: times(8, (index) => ({ name: `${random.word().toUpperCase()}_${index}`, value: random.word() })),
    ports: [{ name: 'http', containerPort: 8080 }],
    resources: { requests: { cpu: '100m', memory: '100Mi' }, limits: { memory: '1Gi' } },
    readinessProbe: { httpGet: { path: '/ready', port: 'http' }, periodSeconds: 5 },
    securityContext: { runAsNonRoot: true, capabilities: { drop: ['ALL'] } },
  };
  const template = { metadata: { labels: { app: name } }, spec: { serviceAccountName: name, containers: [container] } };
  const rules = times(8, () => ({
    apiGroups: [''],
    resources: times(3, random.word),
    verbs: ['get', 'list', 'watch'],
  }));
  return [
    object('v1', 'ServiceAccount', name),
    object('rbac.authorization.k8s.io/v1', 'Role', name, { rules }),
    object('v1', 'ConfigMap', name, { data: Object.fromEntries(settings) }),
    object('v1', 'Service', name, { spec: { selector: { app: name }, ports: [{ port: 80, targetPort: 'http' }] } }),
    object('apps/v1', 'Deployment', name, { spec: { selector: { matchLabels: { app: name } }, template } }),
  ];
}

/** Shaped like operators' install manifests: by size about two thirds CRDs, and the rest workloads and their trimmings. */
export function* manifests(megabytes, registry) {
  const random = randomFrom('manifests');
  for (let file = 0, size = 0; size < megabytes * 1e6; file++) {
    const parts = times(4, (index) => {
      const name = `${random.word()}-${file}-${index}`;
      const image = `${registry}/acme/${name}:${random.version()}`;
      return [...times(index === 0 ? 0 : 1, () => definition(random, name)), ...component(random, name, image)];
    });
    const text = documents(parts.flat());
    size += text.length;
    yield [`releases/${Math.floor(file / 10)}/install-${file}.yaml`, text];
  }
}
