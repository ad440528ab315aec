import { expect, test } from 'vitest';
import { chart } from '../support/fixtures.js';
import {
  BASE,
  builtin,
  checked,
  component,
  deployment,
  layered,
  MIRROR,
  placeOf,
  policy,
  resource,
  ROOT,
  workload,
  yaml,
} from './support.js';

const IMAGE = '/spec/template/spec/containers/0/image';
const WEB = { kind: 'Deployment', name: 'web' };
const PATCH = deployment('web', { web: 'quay.io/new:2' });
const OPERATION = yaml([{ op: 'replace', path: IMAGE, value: 'quay.io/new:2' }]);
const copy = (key, options) => ({
  source: { kind: 'ConfigMap', name: 'params', fieldPath: `data.${key}` },
  targets: [{ select: WEB, fieldPaths: ['spec.template.spec.containers.[name=web].image'], options }],
});
const LOCAL = { annotations: { 'config.kubernetes.io/local-config': 'true' } };
const params = (fields) => ({ configMapGenerator: [{ name: 'params', ...fields }] });
const unsent = (fields) => params({ options: LOCAL, ...fields });

test.each([
  ['a patch file', { patches: [{ path: 'p.yaml' }] }, PATCH, 'prod/p.yaml'],
  ['an inline patch', { patches: [{ patch: PATCH }] }, '', ROOT],
  [
    'a patch with a target pattern',
    { patches: [{ path: 'p.yaml', target: { name: 'w.*' } }] },
    deployment('any', { web: 'quay.io/new:2' }),
    'prod/p.yaml',
  ],
  [
    'a later document of a patch file',
    { patchesStrategicMerge: ['p.yaml'] },
    `${deployment('web', { web: 'old:1' })}---\n${PATCH}`,
    'prod/p.yaml',
  ],
  ['an inline strategic merge patch', { patchesStrategicMerge: [PATCH] }, '', ROOT],
  [
    'a JSON patch file',
    { patchesJson6902: [{ path: 'p.yaml', target: { ...WEB, version: 'v1' } }] },
    OPERATION,
    'prod/p.yaml',
  ],
  ['an inline JSON patch', { patches: [{ patch: OPERATION, target: WEB }] }, '', ROOT],
  ['a patch plugin', { transformers: ['p.yaml'] }, builtin('PatchTransformer', { patch: PATCH }), 'prod/p.yaml'],
  [
    'an inline plugin',
    {
      transformers: [
        builtin('ImageTagTransformer', { imageTag: { name: 'nginx', newName: 'quay.io/new', newTag: '2' } }),
      ],
    },
    '',
    ROOT,
  ],
  [
    "a replacement's own value",
    { replacements: [{ sourceValue: 'quay.io/new:2', targets: copy('X').targets }] },
    '',
    ROOT,
  ],
  ['an entry', { images: [{ name: 'nginx', newName: 'quay.io/new', newTag: '2' }] }, '', ROOT],
  ['an entry with a pattern', { images: [{ name: 'ng(i|u)n.*', newName: 'quay.io/new', newTag: '2' }] }, '', ROOT],
  ['an entry in other letter case', { Images: [{ Name: 'nginx', newname: 'quay.io/new', NEWTAG: '2' }] }, '', ROOT],
  [
    'the literal that a replacement copies',
    { ...unsent({ literals: ['A=b', 'X=quay.io/new:2'] }), replacements: [copy('X')] },
    '',
    ROOT,
  ],
  [
    'the env file that a replacement copies',
    { ...unsent({ envs: ['p.yaml'] }), replacements: [copy('X')] },
    '# Names\nA=b\r\nX=quay.io/new:2\n',
    'prod/p.yaml',
  ],
  [
    'the source of a replacement in a file',
    { ...unsent({ literals: ['X=quay.io/new:2'] }), replacements: [{ path: 'p.yaml' }] },
    yaml([copy('X')]),
    ROOT,
  ],
])('an image lands on %s, and the base is related', async (_, overlay, file, expected) => {
  const { gating, at, report } = await checked({ ...layered(overlay), 'prod/p.yaml': file });
  expect(gating).toEqual([`unreplaced-registry quay.io/new:2 ${at(expected, 'quay.io/new')}`]);
  expect(report.findings[0].related.map(placeOf)).toContain(at('base/web.yaml', 'nginx'));
});

test('a registry that a PrefixTransformer puts before the name lands on its prefix', async () => {
  const fieldSpecs = [{ path: 'spec/template/spec/containers[]/image' }];
  const { gating, at } = await checked({
    ...layered({ transformers: ['p.yaml'] }),
    'prod/p.yaml': builtin('PrefixTransformer', { prefix: 'quay.io/', fieldSpecs }),
  });
  expect(gating).toEqual([`unreplaced-registry quay.io/nginx:1.27 ${at('prod/p.yaml', 'prefix:')}`]);
});

test("a patch that misspells a container's name adds one without an image", async () => {
  const { gating, at } = await checked({
    ...layered({ patches: [{ path: 'p.yaml' }] }),
    'base/web.yaml': `${deployment('web', { web: `${MIRROR}/web:1` })}  selector: { matchLabels: { a: b } }\n`,
    'prod/p.yaml': workload('web', { containers: [{ name: 'wbe', args: ['-v'] }] }),
  });
  expect(gating).toEqual([`invalid-image ${at('prod/p.yaml', 'wbe')}`]);
});

test('each part of a name lands on the line that gave that part', async () => {
  const files = {
    ...layered({ images: [{ name: 'nginx', newTag: 'latest' }] }),
    ...policy({ rules: { 'mutable-tag': 'error' } }),
  };
  const { gating, at, report } = await checked(files);
  expect(gating.toSorted()).toEqual([
    `mutable-tag nginx:latest ${at(ROOT, 'newTag')}`,
    `unreplaced-registry nginx:latest ${at('base/web.yaml', 'nginx')}`,
  ]);
  expect(report.images[0]).toMatchObject({
    original: 'nginx:1.27',
    overrides: [{ source: 'kustomize', key: 'nginx' }],
  });
});

test.each([`${MIRROR}/`, `${MIRROR}/nginx:2`, `${MIRROR}/Nginx`])(
  'the invalid newName %s is blamed, not the tag after it',
  async (newName) => {
    const { gating, at } = await checked(layered({ images: [{ name: 'nginx', newName }] }));
    expect(gating).toEqual([`invalid-image ${newName}:1.27 ${at(ROOT, 'newName')}`]);
  },
);

test('a tag that YAML changed is reported on its line, and fix quotes it', async () => {
  const widget = (tag) =>
    `${resource('Widget', 'web', { spec: { image: { repository: `${MIRROR}/web` } } }, 'example.com/v1')}    tag: ${tag}\n`;
  const { gating, at, repo } = await checked({ ...layered(), 'base/web.yaml': widget('1.20') });
  expect(gating).toEqual([`invalid-image ${MIRROR}/web:1.2 ${at('base/web.yaml', 'tag')}`]);
  await repo.run(['fix']);
  expect(repo.read('base/web.yaml')).toBe(widget('"1.20"'));
});

test('a replacement of one part leaves the other where it was written', async () => {
  const overlay = { ...params({ literals: ['TAG=a b'] }), replacements: [copy('TAG', { delimiter: ':', index: 1 })] };
  const { gating, at, report } = await checked(layered(overlay));
  expect(gating).toEqual([`invalid-image nginx:a b ${at(ROOT, 'TAG=')}`]);
  expect(report.findings[0].related.map(placeOf)).toEqual([at('base/web.yaml', 'nginx'), at(ROOT, 'select')]);
});

test('a variable lands on its source, as the overlay leaves it', async () => {
  const vars = [
    {
      name: 'HUB',
      objref: { apiVersion: 'v1', kind: 'ConfigMap', name: 'params' },
      fieldref: { fieldpath: 'data.HUB' },
    },
  ];
  const base = { ...params({ literals: [`HUB=${MIRROR}`] }), vars, configurations: ['vars.yaml'] };
  const { gating, at } = await checked({
    ...layered(params({ behavior: 'merge', literals: ['HUB=quay.io'] }), base, { web: '$(HUB)/web:1' }),
    'base/vars.yaml': yaml({ varReference: [{ kind: 'Deployment', path: 'spec/template/spec/containers/image' }] }),
  });
  expect(gating).toEqual([`unreplaced-registry quay.io/web:1 ${at(ROOT, 'HUB=')}`]);
});

test('containers with one image are told apart when patches reorder them', async () => {
  const added = yaml([
    { op: 'add', path: '/spec/template/spec/containers/-', value: { name: 'last', image: 'redis:7' } },
  ]);
  const patches = [{ path: 'first.yaml' }, { patch: added, target: WEB }];
  const { gating, at } = await checked({
    ...layered({ patches }, {}, { web: 'redis:7' }),
    'prod/first.yaml': deployment('web', { first: 'redis:7' }),
  });
  const places = ['base/web.yaml', 'prod/first.yaml', ROOT].map((file) => at(file, 'redis:7'));
  expect(gating).toEqual(places.map((place) => `unreplaced-registry redis:7 ${place}`));
});

test('a base that is included twice is traced through the right overlay each time', async () => {
  const side = (name) =>
    yaml({ resources: ['../base'], namePrefix: `${name}-`, images: [{ name: 'nginx', newName: 'quay.io/nginx' }] });
  const { gating, at } = await checked({
    ...layered({ resources: ['../a', '../b'] }),
    'a/kustomization.yaml': side('a'),
    'b/kustomization.yaml': side('b'),
  });
  expect(gating).toEqual(
    ['a', 'b'].map((dir) => `unreplaced-registry quay.io/nginx:1.27 ${at(`${dir}/kustomization.yaml`, 'newName')}`),
  );
});

test('resources whose names hold each other are not mixed up', async () => {
  const { gating, at } = await checked({
    ...layered({ nameSuffix: '-api' }, { resources: ['web.yaml', 'api.yaml'] }),
    'base/api.yaml': deployment('web-api', { web: 'nginx:1.27' }),
  });
  expect(gating).toEqual(
    ['api', 'web'].map((name) => `unreplaced-registry nginx:1.27 ${at(`base/${name}.yaml`, 'nginx')}`),
  );
});

test('a resource that a patch renames is still found', async () => {
  const patch = yaml([{ op: 'replace', path: '/metadata/name', value: 'front' }]);
  const { gating, at } = await checked({
    ...layered({ patches: [{ patch, target: WEB }] }, { resources: ['other.yaml', 'web.yaml'] }),
    'base/other.yaml': deployment('front-end', { web: `${MIRROR}/other:1` }),
  });
  expect(gating).toEqual([`unreplaced-registry nginx:1.27 ${at('base/web.yaml', 'nginx')}`]);
});

test('a patch that its labels keep from a resource is not blamed for the same image', async () => {
  const patches = [{ path: 'p.yaml', target: { labelSelector: 'tier in (db, cache)' } }];
  const { gating, at } = await checked({
    ...layered({ patches }),
    'prod/p.yaml': deployment('any', { web: 'nginx:1.27' }),
  });
  expect(gating).toEqual([`unreplaced-registry nginx:1.27 ${at('base/web.yaml', 'nginx')}`]);
});

test('a Component acts before its parent', async () => {
  const { gating, at } = await checked({
    ...layered({ components: ['../part'], images: [{ name: 'quay.io/nginx', newTag: '2' }] }),
    'part/kustomization.yaml': component({ images: [{ name: 'nginx', newName: 'quay.io/nginx' }] }),
  });
  expect(gating).toEqual([`unreplaced-registry quay.io/nginx:2 ${at('part/kustomization.yaml', 'newName')}`]);
});

test('an argument is found after a patch has moved it', async () => {
  const patch = yaml([{ op: 'add', path: '/spec/template/spec/containers/0/args/0', value: '--verbose' }]);
  const containers = [{ name: 'web', image: `${MIRROR}/web:1`, args: ['--port=1', '--helper-image=quay.io/helper:1'] }];
  const { gating, at } = await checked({
    ...layered({ patches: [{ patch, target: WEB }] }),
    'base/web.yaml': workload('web', { containers }),
  });
  expect(gating).toEqual([`unreplaced-registry quay.io/helper:1 ${at('base/web.yaml', 'helper')}`]);
});

test('an image in a generated ConfigMap lands on its line of the generator file', async () => {
  const { gating } = await checked({
    [ROOT]: yaml(params({ files: ['settings.yaml=config/real.yaml'] })),
    'prod/config/real.yaml': 'one:\n  image: quay.io/job:1\ntwo:\n  image: quay.io/job:1\n',
  });
  expect(gating).toEqual([2, 4].map((line) => `unreplaced-registry quay.io/job:1 prod/config/real.yaml:${line}`));
});

test('an item of a List and an alias lead to where the name is written', async () => {
  const list =
    'apiVersion: v1\nkind: List\nitems:\n  - apiVersion: v1\n    kind: Pod\n    metadata: {name: a}\n    spec:\n' +
    '      containers:\n        - name: a\n          image: &image redis:7\n        - name: b\n          image: *image\n';
  const { gating } = await checked({ ...layered(), 'base/web.yaml': list });
  expect(gating).toEqual(['unreplaced-registry redis:7 base/web.yaml:10']);
});

const SOURCE = resource(
  'GitRepository',
  'fleet',
  { spec: { url: 'https://git.example.com/acme/fleet' } },
  'source.toolkit.fluxcd.io/v1',
);
const release = (spec) => resource('HelmRelease', 'app', { spec }, 'helm.toolkit.fluxcd.io/v2');
const released = (spec, overlay) => ({
  ...chart('charts/app'),
  ...layered(overlay, { resources: ['web.yaml', 'source.yaml'] }),
  'base/source.yaml': SOURCE,
  'base/web.yaml': release({
    chart: { spec: { chart: './charts/app', sourceRef: { kind: 'GitRepository', name: 'fleet' } } },
    ...spec,
  }),
});

test.each([
  ['a strategic merge patch', release({ values: { image: { registry: 'ghcr.io' } } })],
  ['a JSON patch', yaml([{ op: 'add', path: '/spec/values/image', value: { registry: 'ghcr.io' } }])],
])("a HelmRelease's value lands on %s of the overlay", async (_, patch) => {
  const overlay = { patches: [{ patch, target: { kind: 'HelmRelease' } }] };
  const { gating, at } = await checked(released({ values: { image: { registry: MIRROR } } }, overlay));
  expect(gating).toEqual([`unreplaced-registry ghcr.io/acme/app:1.0.0 ${at(ROOT, 'ghcr.io')}`]);
});

test("a HelmRelease's value stays in the base when the overlay patches its neighbour", async () => {
  const overlay = { patches: [{ patch: release({ values: { image: { tag: 'v2' } } }) }] };
  const { gating, at } = await checked(released({ values: { image: { registry: 'ghcr.io' } } }, overlay));
  expect(gating).toEqual([`unreplaced-registry ghcr.io/acme/app:v2 ${at('base/web.yaml', 'ghcr.io')}`]);
});

test.each([
  ['ConfigMap', 'configMapGenerator'],
  ['Secret', 'secretGenerator'],
])("values from a generated %s land in the generator's file", async (kind, field) => {
  const generator = { name: 'values', files: ['values.yaml=app.yaml'], options: { disableNameSuffixHash: true } };
  const { gating } = await checked({
    ...released({ valuesFrom: [{ kind, name: 'values' }] }, { [field]: [generator] }),
    'prod/app.yaml': 'replicas: 2\nimage:\n  registry: ghcr.io\n',
  });
  expect(gating).toEqual(['unreplaced-registry ghcr.io/acme/app:1.0.0 prod/app.yaml:3']);
});

test('a variant is compared with what its base gives, through any number of overlays', async () => {
  const base = { resources: ['web.yaml', 'api.yaml'], images: [{ name: 'app', newName: 'quay.io/acme/app' }] };
  const { gating, at } = await checked({
    ...layered({ resources: ['../paid'] }, base, { web: 'app:1' }),
    'base/api.yaml': deployment('api', { api: 'app:1' }),
    'paid/kustomization.yaml': yaml({
      resources: ['../base'],
      patches: [{ patch: deployment('web', { web: 'quay.io/paid/app:1' }) }],
    }),
    ...policy({ allow: ['quay.io'], variants: { paid: { targets: [{ kustomize: 'prod' }] } } }),
  });
  expect(gating).toEqual([`incomplete-override quay.io/acme/app:1 ${at(BASE, 'newName')}`]);
});
