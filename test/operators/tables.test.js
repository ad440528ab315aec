import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { parseName } from '../../src/images/name.ts';
import knative from '../../src/overrides/knative/table.json';
import { Release, VERSIONS } from '../../src/overrides/tigera/release.ts';
import { makeRepo, ROOT, runNode } from '../support/repo.js';
import { manifest } from './support.js';

async function generate(script, upstream, before = {}) {
  const table = path.join(upstream.home, 'table.json');
  fs.writeFileSync(table, JSON.stringify(before));
  const { exit, stderr } = await runNode(path.join(ROOT, 'scripts', script), [upstream.dir, table]);
  return { exit, stderr, table: JSON.parse(fs.readFileSync(table, 'utf8')) };
}

const workload = (pod) => manifest('apps/v1', 'Deployment', 'w', { template: { spec: pod } });

function knativeOperator(core) {
  const part = workload({ containers: [{ name: 'c', image: 'a.io/part:1' }] });
  return makeRepo({
    'cmd/operator/kodata/knative-serving/1.30.0/core.yaml': core,
    'cmd/operator/kodata/knative-eventing/1.30.0/core.yaml': core,
    'cmd/operator/kodata/ingress/1.30/istio/a.yaml': part,
    'cmd/operator/kodata/eventing-source/1.30/redis/a.yaml': part,
    'cmd/operator/kodata/security-guard/0.7/a.yaml': part,
    'pkg/reconciler/knativeserving/security/securityguard.go': '"v1.30": "0.7",',
  });
}

test('the Knative script takes names only, and keeps releases that are no longer bundled', async () => {
  const env = [
    { name: 'RA_IMAGE', value: 'a.io/adapter:1' },
    { name: 'SINK_IMAGE', valueFrom: { configMapKeyRef: { name: 'images', key: 'sink' } } },
    { name: 'METRICS_DOMAIN', value: 'knative.dev/serving' },
  ];
  const settings =
    'kind: ConfigMap\nmetadata: { name: images }\ndata: { sink: a.io/sink:1, _example: "x: a.io/y:1" }\n';
  const upstream = knativeOperator(
    `${workload({ containers: [{ name: 'c', image: 'a.io/c:1', env }] })}---\n${settings}`,
  );
  const { table } = await generate('knative-table.mjs', upstream, { KnativeServing: { releases: { '1.9.0': {} } } });
  expect(Object.keys(table.KnativeServing.releases)).toEqual(['1.9.0', '1.30.0']);
  expect(Object.keys(table.KnativeServing.parts['1.30'])).toEqual(['ingress.istio', 'security.securityGuard']);
  expect(table.KnativeEventing.releases['1.30.0']).toEqual({
    'Deployment/w/c': 'a.io/c:1',
    'Deployment/w/c/RA_IMAGE': 'a.io/adapter:1',
    'Deployment/w/c/SINK_IMAGE': 'ConfigMap/images/sink',
    'ConfigMap/images/sink': 'a.io/sink:1',
  });
});

test('the Knative script stops at an image that the provider does not model', async () => {
  const containers = [{ name: 'c', image: 'a.io/c:1' }];
  const { exit, stderr } = await generate(
    'knative-table.mjs',
    knativeOperator(workload({ containers, initContainers: containers })),
  );
  expect([exit, stderr]).toEqual([1, expect.stringContaining('spec.registry does not reach')]);
});

test('the Tigera script reads each release tag', async () => {
  const component = (name, image, version) =>
    `Component${name} = Component{\nVersion: "${version}",\nImage: "${image}",\nRegistry: "",\n}\n`;
  const upstream = makeRepo({
    'pkg/components/references.go': '',
    'pkg/components/images.go':
      'CalicoRegistry = "a.io/"\nTigeraRegistry = "b.io/"\nCalicoImagePath = "calico/"\nTigeraImagePath = "tigera/"\n',
    'pkg/components/calico.go': `CalicoRelease string = "v4"\n${component('Node', 'node', 'v4')}${component('NodeFIPS', 'node', 'v4-fips')}CalicoImages = []Component{ComponentNode}`,
    'pkg/components/enterprise.go': `EnterpriseRelease string = "v5"\n${component('Dex', 'dex', 'v5')}${component('Waf', 'waf', 'v1')}EnterpriseImages = []Component{ComponentDex}`,
  });
  for (const tag of ['v1.37.0', 'v1.50.0', 'v1.51.0-0.dev']) upstream.git('tag', tag);
  expect((await generate('tigera-table.mjs', upstream)).table).toEqual({
    releases: {
      '1.50.0': {
        calico: { release: 'v4', registry: 'a.io/', names: 0, unusual: {}, refused: [] },
        enterprise: {
          release: 'v5',
          registry: 'b.io/',
          names: 1,
          unusual: { 'tigera/waf': 'b.io/tigera/waf:v1' },
          refused: ['tigera/waf'],
        },
      },
    },
    names: [
      ['calico/node', 'calico/node:fips'],
      ['tigera/dex', 'tigera/waf'],
    ],
  });
});

test('every release in the tables has valid names', () => {
  const bundles = Object.values(knative).flatMap(({ releases, parts }) =>
    [releases, ...Object.values(parts)].flatMap(Object.values),
  );
  const names = [
    ...bundles.flatMap((images) => Object.values(images).filter((image) => !(image in images))),
    ...VERSIONS.flatMap((version) =>
      ['calico', 'enterprise'].map((variant) => new Release(version).image(variant, 'node').image),
    ),
  ];
  expect(names.length).toBeGreaterThan(500);
  expect(names.filter((name) => !parseName(name).valid)).toEqual([]);
});
