import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { chart, pod } from '../support/fixtures.js';
import {
  fleet,
  fleetRepo,
  fluxInstance,
  fluxKustomization,
  HERE,
  helmRelease,
  inputProvider,
  messagesOf,
  resourceSet,
  store,
  yaml,
} from './objects.js';

const MIRROR = 'mirror.example.com';
const FILE = 'cluster/set.yaml';
const inputs = [
  { name: 'a', registry: MIRROR },
  { name: 'b', registry: 'ghcr.io' },
];
const podOf = (image, name = '<< inputs.name >>') => parse(pod(name, JSON.stringify(image)));
const release = (values) =>
  parse(helmRelease('<< inputs.name >>', { chart: { spec: { chart: './charts/app', sourceRef: HERE } }, values }));
const repoOf = (spec, files) =>
  fleetRepo({ [FILE]: resourceSet('tenants', spec), 'cluster/source.yaml': fleet(), ...files });

test.each(['<< inputs.registry >>', '<< inputs.registry | quote >>'])(
  '%s in a release is found at its input',
  async (registry) => {
    const repo = repoOf({ inputs, resources: [release({ image: { registry } })] }, chart('charts/app'));
    const { gating, images } = await repo.check();
    expect(images).toEqual(['ghcr.io/acme/app:1.0.0', `${MIRROR}/acme/app:1.0.0`]);
    expect(gating).toEqual([`unreplaced-registry ghcr.io/acme/app:1.0.0 ${repo.at(FILE, 'ghcr.io')}`]);
  },
);

test("values take YAML's types, and Helm's own braces are left alone", async () => {
  const repo = repoOf(
    {
      inputs: [{ name: 'a', debug: 'false', image: { registry: MIRROR } }],
      resources: [
        release({ debug: '<< inputs.debug >>', note: '{{ .x }}', image: '<< inputs.image | toYaml | nindent 6 >>' }),
      ],
    },
    chart('charts/app', { 'templates/debug.yaml': `{{ if .Values.debug }}\n${pod('debug', 'busybox')}{{ end }}` }),
  );
  expect(await repo.check()).toMatchObject({ exit: 0, images: [`${MIRROR}/acme/app:1.0.0`] });
});

const templated = '<< inputs.registry >>/<< inputs.name | upper | slugify >>:1';
test.each([
  ['resources', { resources: [podOf(templated)] }],
  ['steps', { steps: [{ name: 'first', resources: [podOf(templated)] }] }],
  [
    'resourcesTemplate',
    { resourcesTemplate: `<<- range list 1 >>\n---\n${pod('<< inputs.name >>', templated)}<<- end >>\n` },
  ],
])('a workload in %s is judged once for each input', async (_, spec) => {
  const repo = repoOf({ inputs, ...spec });
  const { gating, images } = await repo.check();
  expect(images).toEqual(['ghcr.io/b:1', `${MIRROR}/a:1`]);
  expect(gating).toEqual([`unreplaced-registry ghcr.io/b:1 ${repo.at(FILE, 'image:')}`]);
});

test("an image in a FluxInstance's patch is judged", async () => {
  const patch = yaml([
    { op: 'add', path: '/spec/template/spec/containers/-', value: { name: 'x', image: 'quay.io/x:1' } },
  ]);
  const repo = fleetRepo({
    [FILE]: fluxInstance('flux', { distribution: { registry: 'ghcr.io/fluxcd' }, kustomize: { patches: [{ patch }] } }),
  });
  expect((await repo.check()).gating).toEqual([`unreplaced-registry quay.io/x:1 ${repo.at(FILE, 'quay.io')}`]);
});

test('a tag of "1.20" needs its quote', async () => {
  const withTag = (tag) =>
    repoOf(
      { inputs: [{ name: 'a', tag: '1.20' }], resources: [release({ image: { registry: MIRROR, tag } })] },
      chart('charts/app'),
    );
  const bare = withTag('<< inputs.tag >>');
  expect((await bare.check()).gating).toEqual([`invalid-image ${MIRROR}/acme/app:1.2 ${bare.at(FILE, 'inputs.tag')}`]);
  expect(await withTag('<< inputs.tag | quote >>').check()).toMatchObject({
    exit: 0,
    images: [`${MIRROR}/acme/app:1.20`],
  });
});

test('a repeated or disabled object is not deployed', async () => {
  const off = podOf('quay.io/off:1');
  off.metadata.annotations = { 'fluxcd.controlplane.io/reconcile': 'disabled' };
  const repo = repoOf({ inputs, resources: [podOf('<< inputs.registry >>/one:1', 'shared'), off] });
  expect((await repo.check()).images).toEqual([`${MIRROR}/one:1`]);
});

test('a change to a static provider reaches the folder that its Kustomization deploys', async () => {
  const provider = (registry) => ({
    'cluster/inputs.yaml': inputProvider('site', { type: 'Static', defaultValues: { registry } }),
  });
  const postBuild = { substitute: { REGISTRY: '<< inputs.registry >>' } };
  const repo = repoOf(
    { inputsFrom: [{ name: 'site' }], resources: [parse(fluxKustomization('web', { path: './web', postBuild }))] },
    { ...provider(MIRROR), 'web/pod.yaml': pod('web', '${REGISTRY}/web:1') },
  );
  expect((await repo.check()).exit).toBe(0);
  repo.write(provider('quay.io'));
  expect((await repo.check(['--base', 'main'])).gating).toEqual([
    `unreplaced-registry quay.io/web:1 ${repo.at('cluster/inputs.yaml', 'quay.io')}`,
  ]);
});

test('copyFrom brings the variables of the original', async () => {
  const metadata = { name: 'copy', namespace: 'apps', annotations: { 'fluxcd.controlplane.io/copyFrom': 'apps/site' } };
  const postBuild = { substituteFrom: [{ kind: 'ConfigMap', name: 'copy' }] };
  const repo = repoOf(
    {
      resources: [
        { apiVersion: 'v1', kind: 'ConfigMap', metadata },
        parse(fluxKustomization('web', { path: './web', postBuild })),
      ],
    },
    {
      'site/site.yaml': store('ConfigMap', 'site', { data: { REGISTRY: 'quay.io' } }),
      'web/pod.yaml': pod('web', '${REGISTRY}/web:1'),
    },
  );
  expect((await repo.check()).gating).toEqual([
    `unreplaced-registry quay.io/web:1 ${repo.at('site/site.yaml', 'quay.io')}`,
  ]);
});

test.each([
  ['a provider that asks a server', { inputsFrom: [{ name: 'pulls' }] }, 'only the cluster or a server'],
  [
    'a provider that is absent',
    { inputsFrom: [{ selector: { matchLabels: { app: 'x' } } }] },
    'only the cluster or a server',
  ],
  ['Permute', { inputs, inputStrategy: { name: 'Permute' } }, 'Permute'],
  ['an input that is not given', { inputs }, 'not given'],
])('%s is render-failed, and the images that are written out are still judged', async (_, spec, reason) => {
  const result = await repoOf(
    { ...spec, resources: [podOf('quay.io/web:<< inputs.tag >>')] },
    { 'cluster/inputs.yaml': inputProvider('pulls', { type: 'GitHubPullRequest' }) },
  ).check();
  expect(messagesOf(result, 'render-failed')).toEqual([expect.stringContaining(reason)]);
  expect(result.report.findings.map(({ rule }) => rule).toSorted()).toEqual(['render-failed', 'unreplaced-registry']);
});

test.each([
  ['an action', `${MIRROR}/app:<< inputs.name`],
  ['a long run of openings', '<<'.repeat(100_000)],
])('%s that is not closed fails the set', async (_, text) => {
  const resource = { ...podOf(`${MIRROR}/app:1`), note: text };
  const { gating } = await repoOf({ inputs, resources: [resource] }).check();
  expect(gating).toEqual([expect.stringContaining(`render-failed ${FILE}:`)]);
});
