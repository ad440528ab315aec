import { expect, test } from 'vitest';
import { chart, pod } from '../support/fixtures.js';
import { applicationSet, FLEET, fleetRepo, messagesOf, targetsOf, yaml } from './objects.js';

const FILE = 'argo/set.yaml';
const list = (...elements) => ({ list: { elements } });
const git = (settings) => ({ git: { repoURL: FLEET, revision: 'HEAD', ...settings } });
const set = (spec, name, source) => ({
  [FILE]: applicationSet('set', {
    ...spec,
    template: { metadata: { name }, spec: { source: { repoURL: FLEET, ...source } } },
  }),
});
const withImage = (fields) => ({
  path: 'charts/app',
  helm: { parameters: Object.entries(fields).map(([key, value]) => ({ name: `image.${key}`, value })) },
});
const repoOf = (files) => fleetRepo({ ...chart('charts/app'), ...files });
const applications = (result) => targetsOf(result, /^Application\//).map((name) => name.split('/').at(-1));

test.each([
  [false, '{{env}}', '{{ values.registry }}'],
  [true, '{{.env}}', '{{ .values.registry }}'],
])('with goTemplate: %s, a finding lands on the element that gave the value', async (goTemplate, name, registry) => {
  const elements = list(
    { env: 'eu', values: { registry: 'mirror.example.com' } },
    { env: 'us', values: { registry: 'ghcr.io' } },
  );
  const repo = repoOf(set({ goTemplate, generators: [elements] }, name, withImage({ registry })));
  const result = await repo.check();
  expect(applications(result)).toEqual(['eu', 'us']);
  expect(result.gating).toEqual([`unreplaced-registry ghcr.io/acme/app:1.0.0 ${repo.at(FILE, 'ghcr.io')}`]);
});

test('Go templates have conditions, Sprig and normalize', async () => {
  const generators = [list({ env: 'EU_West', mirrored: true, tag: 'v2' }, { env: 'us' })];
  const source = withImage({
    registry: '{{ if .mirrored }}mirror.example.com{{ else }}ghcr.io{{ end }}',
    tag: '{{ dig "tag" "v1" . | trimPrefix "v" }}',
  });
  const result = await repoOf(set({ goTemplate: true, generators }, '{{ .env | normalize }}', source)).check();
  expect(applications(result)).toEqual(['eu-west', 'us']);
  expect(result.images).toEqual(['ghcr.io/acme/app:1', 'mirror.example.com/acme/app:2']);
});

test('Go templates have slugify', async () => {
  const spec = { goTemplate: true, generators: [list({ env: 'EU West/1' })] };
  expect(applications(await repoOf(set(spec, '{{ .env | slugify }}', withImage({}))).check())).toEqual(['eu-west-1']);
});

test.each([
  ['{{ .absent }}', /parameter that it is not given/],
  ['{{ .absent.key }}', /cannot be filled in: at <.absent.key>: nil pointer/],
  ['{{ env "HOME" }}', /function "env" not defined/],
])('the template %s is reported', async (name, message) => {
  const spec = { goTemplate: true, goTemplateOptions: ['missingkey=error'], generators: [list({ env: 'eu' })] };
  const result = await fleetRepo(set(spec, name, { path: 'argo' })).check();
  expect(messagesOf(result, 'render-failed')).toEqual([expect.stringMatching(message)]);
});

test.each([
  [false, '{{path[0]}}-{{path.basenameNormalized}}', '{{path}}'],
  [true, '{{ index .path.segments 0 }}-{{ .path.basenameNormalized }}', '{{ .path.path }}'],
])(
  'with goTemplate: %s, a new folder is a new Application, and the only one rendered',
  async (goTemplate, name, path) => {
    const generators = [git({ directories: [{ path: 'apps/old', exclude: true }, { path: 'apps/*' }] })];
    const app = (dir, image) => ({
      [`apps/${dir}/kustomization.yaml`]: 'resources: [pod.yaml]\n',
      [`apps/${dir}/pod.yaml`]: pod('p', image),
    });
    const repo = fleetRepo({
      ...set({ goTemplate, generators }, name, { path, kustomize: { images: ['web=mirror.example.com/web'] } }),
      ...app('My_Web', 'web:1'),
      ...app('old', 'mirror.example.com/old:1'),
      ...app('.hidden', 'mirror.example.com/hidden:1'),
    });
    expect(applications(await repo.check())).toEqual(['apps-my-web']);
    repo.write(app('new', 'web:2'));
    const result = await repo.check(['--base', 'main']);
    expect(applications(result)).toEqual(['apps-new']);
    expect(result).toMatchObject({ exit: 0, images: ['mirror.example.com/web:2'] });
  },
);

test('git files give parameters at any depth, and a change to one lands in it', async () => {
  const generators = [git({ files: [{ path: 'clusters/*/config.json' }], values: { label: '{{path.basename}}' } })];
  const config = (registry) => JSON.stringify({ cluster: { registry } }, null, 2);
  const repo = repoOf({
    ...set({ generators }, '{{values.label}}', withImage({ registry: '{{cluster.registry}}' })),
    'clusters/eu/config.json': config('mirror.example.com'),
    'clusters/us/east/config.json': config('mirror.example.com'),
  });
  expect(applications(await repo.check())).toEqual(['east', 'eu']);
  repo.write({ 'clusters/eu/config.json': config('ghcr.io') });
  expect((await repo.check(['--base', 'main'])).gating).toEqual([
    'unreplaced-registry ghcr.io/acme/app:1.0.0 clusters/eu/config.json:3',
  ]);
});

test("a matrix gives every pair, and its second generator can use the first one's parameters", async () => {
  const matrix = {
    generators: [git({ files: [{ path: 'teams/*.yaml' }] }), { list: { elementsYaml: '{{ .envs | toJson }}' } }],
  };
  const selector = { matchExpressions: [{ key: 'env', operator: 'NotIn', values: ['test'] }] };
  const result = await repoOf({
    ...set(
      { goTemplate: true, generators: [{ matrix, selector }] },
      '{{.team}}-{{.env}}',
      withImage({ registry: 'mirror.example.com', tag: '{{.env}}' }),
    ),
    'teams/a.yaml': yaml({ team: 'a', envs: [{ env: 'eu' }, { env: 'us' }] }),
    'teams/b.yaml': yaml({ team: 'b', envs: [{ env: 'eu' }, { env: 'test' }] }),
  }).check();
  expect(applications(result)).toEqual(['a-eu', 'a-us', 'b-eu']);
  expect(result.exit).toBe(0);
});

test('a merge changes only the sets that its first generator has', async () => {
  const generators = [
    list({ env: 'eu', tag: '1' }, { env: 'us', tag: '1' }),
    list({ env: 'us', tag: '2' }, { env: 'asia', tag: '3' }),
  ];
  const spec = { generators: [{ merge: { mergeKeys: ['env'], generators } }] };
  const result = await repoOf(
    set(spec, '{{env}}', withImage({ registry: 'mirror.example.com', tag: '{{tag}}' })),
  ).check();
  expect(result.images).toEqual(['mirror.example.com/acme/app:1', 'mirror.example.com/acme/app:2']);
});

test("a generator's own template and the templatePatch change the Application", async () => {
  const template = { metadata: {}, spec: { project: '', source: { path: 'charts/app', repoURL: '' } } };
  const templatePatch = 'spec:\n  source:\n    helm:\n      valuesObject:\n        image: {{ toJson .image }}\n';
  const generators = [{ list: { elements: [{ image: { registry: 'ghcr.io' } }], template } }];
  const repo = repoOf(set({ goTemplate: true, generators, templatePatch }, 'app', { path: 'absent' }));
  expect((await repo.check()).gating).toEqual([
    `unreplaced-registry ghcr.io/acme/app:1.0.0 ${repo.at(FILE, 'templatePatch')}`,
  ]);
});

test('a cluster generator is reported, and the others are still followed', async () => {
  const repo = repoOf(
    set(
      { generators: [{ clusters: {} }, list({ name: 'eu' })] },
      '{{name}}',
      withImage({ registry: 'mirror.example.com' }),
    ),
  );
  const result = await repo.check();
  expect(result.gating).toEqual([`render-failed ${repo.at(FILE, 'clusters')}`]);
  expect(result.images).toEqual(['mirror.example.com/acme/app:1.0.0']);
});

test("a generator's tag of 1.20 is reported where it is written, and fix quotes it", async () => {
  const generators = [git({ files: [{ path: 'envs/*.yaml' }] })];
  const source = withImage({ registry: 'mirror.example.com', tag: '{{ .tag }}' });
  const repo = repoOf({
    ...set({ goTemplate: true, generators }, 'eu', source),
    'envs/eu.yaml': 'weight: 1.0\ntag: 1.20\n',
  });
  expect((await repo.check()).gating).toEqual(['invalid-image mirror.example.com/acme/app:1.2 envs/eu.yaml:2']);
  await repo.run(['fix']);
  expect(await repo.check()).toMatchObject({ exit: 0, images: ['mirror.example.com/acme/app:1.20'] });
});

test('a block of values that drops the quotes of a tag is reported', async () => {
  const source = { path: 'charts/app', helm: { values: 'image:\n  registry: mirror.example.com\n  tag: {{.tag}}\n' } };
  const { report } = await repoOf(set({ goTemplate: true, generators: [list({ tag: '1.20' })] }, 'eu', source)).check();
  expect(report.findings).toMatchObject([
    { rule: 'invalid-image', image: 'mirror.example.com/acme/app:1.2', file: FILE },
  ]);
});
