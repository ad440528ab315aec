import fs from 'node:fs';
import path from 'node:path';
import { describe, expect, test } from 'vitest';
import { chart, pod } from '../support/fixtures.js';
import { documents, encrypted, fleet, fleetRepo, fluxKustomization, localRelease, store, yaml } from './objects.js';

const FILE = 'cluster/app.yaml';
const registry = (name) => ({ image: { registry: name } });
const MIRRORED = registry('mirror.example.com');
const cluster = (spec, ...stores) => ({ [FILE]: documents(fleet(), localRelease(spec), ...stores) });
const repoOf = (files, templates) => fleetRepo({ ...chart('charts/app', templates), ...files });
const ref = (kind, name, more) => ({ kind, name, ...more });
const valuesIn = (kind, name, values) =>
  store(kind, name, { [kind === 'Secret' ? 'stringData' : 'data']: { 'values.yaml': yaml(values) } });
const NEEDS_PASSWORD = {
  'templates/login.yaml': store('Secret', 'login', {
    stringData: { password: '{{ required `a password` .Values.password }}' },
  }),
};

function cacheOf({ env }) {
  fs.mkdirSync(env.XDG_CACHE_HOME, { recursive: true });
  const files = fs
    .readdirSync(env.XDG_CACHE_HOME, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile());
  return files.map(({ parentPath, name }) => fs.readFileSync(path.join(parentPath, name), 'utf8')).join();
}

describe('valuesFrom', () => {
  test('a later reference wins, and the finding lands inside it', async () => {
    const repo = repoOf(
      cluster(
        { valuesFrom: [ref('ConfigMap', 'first'), ref('ConfigMap', 'second', { valuesKey: 'prod.yaml' })] },
        valuesIn('ConfigMap', 'first', { image: { registry: 'mirror.example.com', tag: '2' } }),
        store('ConfigMap', 'second', { data: { 'prod.yaml': yaml(registry('ghcr.io')) } }),
      ),
    );
    expect((await repo.check()).gating).toEqual([`unreplaced-registry ghcr.io/acme/app:2 ${repo.at(FILE, 'ghcr.io')}`]);
  });

  test('its text is an override, and is not judged as an image', async () => {
    const values = { image: { registry: 'quay.io', repository: 'acme/app', tag: '2' } };
    const repo = repoOf(
      cluster({ valuesFrom: [ref('ConfigMap', 'v')], values: MIRRORED }, valuesIn('ConfigMap', 'v', values)),
    );
    expect((await repo.check()).images).toEqual(['mirror.example.com/acme/app:2']);
  });

  test("a generated ConfigMap leads back to the generator's file, and a change to that reaches the release", async () => {
    const nameReference = [
      { kind: 'ConfigMap', version: 'v1', fieldSpecs: [{ path: 'spec/valuesFrom/name', kind: 'HelmRelease' }] },
    ];
    const repo = repoOf({
      ...cluster({ valuesFrom: [ref('ConfigMap', 'values')] }),
      'cluster/names.yaml': yaml({ nameReference }),
      'cluster/values.yaml': yaml(MIRRORED),
      'cluster/kustomization.yaml': yaml({
        namespace: 'apps',
        resources: ['app.yaml'],
        configMapGenerator: [{ name: 'values', files: ['values.yaml'] }],
        configurations: ['names.yaml'],
      }),
    });
    repo.write({ 'cluster/values.yaml': yaml(registry('ghcr.io')) });
    expect((await repo.check(['--base', 'main'])).gating).toEqual([
      'unreplaced-registry ghcr.io/acme/app:1.0.0 cluster/values.yaml:2',
    ]);
  });

  test('targetPath sets one key, and quotes keep a string a string', async () => {
    const valuesFrom = ['registry', 'tag'].map((key) =>
      ref('ConfigMap', 'v', { valuesKey: key, targetPath: `image.${key}` }),
    );
    const repo = repoOf(
      cluster({ valuesFrom }, store('ConfigMap', 'v', { data: { registry: 'ghcr.io', tag: '"0123"' } })),
    );
    expect((await repo.check()).gating).toEqual([
      `unreplaced-registry ghcr.io/acme/app:0123 ${repo.at(FILE, 'ghcr.io')}`,
    ]);
  });

  test('a targetPath that disputes an inline image key is unresolved', async () => {
    const valuesFrom = [ref('ConfigMap', 'v', { valuesKey: 'host', targetPath: 'image.registry' })];
    const repo = repoOf(
      cluster(
        { valuesFrom, values: registry('ghcr.io') },
        store('ConfigMap', 'v', { data: { host: 'mirror.example.com' } }),
      ),
    );
    expect((await repo.check()).gating).toContain(`unresolved-image ${repo.at(FILE, '- kind: ConfigMap')}`);
  });

  test("a Secret's values are used, but neither shown nor cached", async () => {
    const encoded = btoa(yaml({ ...registry('ghcr.io'), password: 'hunter2' }));
    const repo = repoOf(
      cluster({ valuesFrom: [ref('Secret', 'v')] }, store('Secret', 'v', { data: { 'values.yaml': encoded } })),
      NEEDS_PASSWORD,
    );
    for (const format of ['text', 'json', 'sarif', 'markdown']) {
      const { stdout, stderr } = await repo.run(['check', '--format', format]);
      expect(stdout).toContain('ghcr.io/acme/app:1.0.0');
      expect(stdout + stderr).not.toMatch(new RegExp(`hunter2|${encoded.slice(0, 20)}`));
    }
    expect(cacheOf(repo)).not.toMatch(new RegExp(`hunter2|${encoded.slice(0, 20)}`));
  });

  test("nor is a Secret's variable that Flux puts into the values", async () => {
    const postBuild = { substituteFrom: [ref('Secret', 'login')] };
    const repo = repoOf(
      {
        'root/apps.yaml': documents(
          fluxKustomization('apps', { path: './cluster', postBuild }),
          store('Secret', 'login', { stringData: { PASSWORD: 'hunter2' } }),
        ),
        ...cluster({ values: { ...MIRRORED, password: '${PASSWORD}' } }),
        'root/source.yaml': fleet(),
      },
      { 'templates/settings.yaml': store('ConfigMap', 'settings', { data: { password: '{{ .Values.password }}' } }) },
    );
    expect(await repo.check()).toMatchObject({ exit: 0, images: ['mirror.example.com/acme/app:1.0.0'] });
    expect(cacheOf(repo)).toContain('PASSWORD');
    expect(cacheOf(repo)).not.toContain('hunter2');
  });

  const patchOf = (kind, operation) => ({ target: { kind }, patch: yaml([{ op: 'add', ...operation }]) });
  const intoValues = patchOf('HelmRelease', { path: '/spec/values/password', value: '${PASSWORD}' });
  const intoData = patchOf('ConfigMap', { path: '/data/more', value: '${PASSWORD}' });

  test.each([
    ['a nested Kustomization', fluxKustomization('inner', { path: './inner', patches: [intoValues] })],
    ['a post-renderer', localRelease({ values: MIRRORED, postRenderers: [{ kustomize: { patches: [intoData] } }] })],
  ])('nor is one in the patches of %s', async (_, object) => {
    const repo = repoOf(
      {
        'root/apps.yaml': documents(
          fleet(),
          fluxKustomization('apps', { path: './outer', postBuild: { substituteFrom: [ref('Secret', 'login')] } }),
          store('Secret', 'login', { stringData: { PASSWORD: 'hunter2' } }),
        ),
        'outer/object.yaml': object,
        'inner/app.yaml': localRelease({ values: MIRRORED }),
      },
      { 'templates/settings.yaml': store('ConfigMap', 'settings', { data: { password: 'x{{ .Values.password }}' } }) },
    );
    expect(await repo.check()).toMatchObject({ exit: 0, images: ['mirror.example.com/acme/app:1.0.0'] });
    expect(cacheOf(repo)).toContain('PASSWORD');
    expect(cacheOf(repo)).not.toContain('hunter2');
  });
});

describe('a reference that the repository lacks', () => {
  const absent = { valuesFrom: [ref('Secret', 'cluster-only')] };

  test('is one finding, and the rest is judged', async () => {
    const repo = repoOf(cluster({ ...absent, values: MIRRORED }), { 'templates/job.yaml': pod('job', 'busybox:1') });
    expect((await repo.check()).gating.toSorted()).toEqual([
      'unreplaced-registry busybox:1 charts/app/templates/job.yaml:8',
      `unresolved-image ${repo.at(FILE, '- kind: Secret')}`,
    ]);
  });

  test('is new only when the reference is', async () => {
    const repo = repoOf(cluster({ ...absent, values: MIRRORED }));
    repo.write(cluster({ ...absent, values: { image: { ...MIRRORED.image, tag: '2' } } }));
    expect((await repo.check(['--base', 'main'])).gating).toEqual([]);
    repo.write(cluster({ valuesFrom: [ref('Secret', 'another'), ...absent.valuesFrom], values: MIRRORED }));
    expect((await repo.check(['--base', 'main'])).gating).toEqual([
      `unresolved-image ${repo.at(FILE, '- kind: Secret')}`,
    ]);
  });

  test.each([
    ['password', 0],
    ['imagePullSecrets[0].name', 0],
    ['image.tag', 1],
  ])('with the targetPath %s gives exit %i', async (targetPath, exit) => {
    const valuesFrom = ['password', targetPath].map((path) =>
      ref('Secret', 'cluster-only', { valuesKey: 'key', targetPath: path }),
    );
    const result = await repoOf(cluster({ valuesFrom, values: MIRRORED }), NEEDS_PASSWORD).check();
    expect(result).toMatchObject({ exit, images: ['mirror.example.com/acme/app:1.0.0'] });
  });
});

describe('SOPS', () => {
  test('encrypted values break neither the render nor the schema, and a switch keeps its side', async () => {
    const gated = (name) => `{{ if .Values.${name} }}\n${pod(name, `mirror.example.com/${name}:1`)}{{ end }}\n`;
    const values = {
      ...MIRRORED,
      password: encrypted('hunter2'),
      port: encrypted('80', 'int'),
      cache: encrypted('True', 'bool'),
      debug: encrypted('False', 'bool'),
    };
    const result = await repoOf(cluster({ values }), {
      ...NEEDS_PASSWORD,
      'values.schema.json': JSON.stringify({
        properties: { password: { pattern: '^[a-z0-9]+$' }, port: { minimum: 80 } },
      }),
      'templates/cache.yaml': gated('cache'),
      'templates/debug.yaml': gated('debug'),
    }).check();
    expect(result).toMatchObject({
      exit: 0,
      images: ['mirror.example.com/acme/app:1.0.0', 'mirror.example.com/cache:1'],
    });
    expect(result.report.notes.join()).toContain('stand-ins');
  });

  test('an encrypted image key is unresolved, on its line', async () => {
    const values = { ...registry(encrypted('quay.io')), sops: { mac: encrypted('mac'), version: '3.9.0' } };
    const repo = repoOf(cluster({ valuesFrom: [ref('Secret', 'v')] }, valuesIn('Secret', 'v', values)));
    expect((await repo.check()).gating).toEqual([
      `unresolved-image $ENCRYPTED/acme/app:1.0.0 ${repo.at(FILE, 'registry: ENC')}`,
    ]);
  });

  test('a file that is encrypted as one value could hold anything', async () => {
    const secret = store('Secret', 'v', { data: { 'values.yaml': encrypted('password: x') } });
    const repo = repoOf(cluster({ valuesFrom: [ref('Secret', 'v')], values: MIRRORED }, secret));
    expect((await repo.check()).gating).toEqual([`unresolved-image ${repo.at(FILE, '- kind: Secret')}`]);
  });
});
