import { describe, expect, test } from 'vitest';
import { chart, pod } from '../support/fixtures.js';
import {
  artifactGenerator,
  documents,
  encrypted,
  fleet,
  fleetRepo,
  fluxKustomization,
  HERE,
  localRelease,
  messagesOf,
  store,
  targetsOf,
  yaml,
} from './objects.js';

const cluster = (spec, ...others) => ({
  'cluster/apps.yaml': documents(fleet(), fluxKustomization('apps', { path: './apps', ...spec }), ...others),
});
const COMPONENT = { apiVersion: 'kustomize.config.k8s.io/v1alpha1', kind: 'Component' };

describe('the folder', () => {
  test('without a kustomization, it is every YAML file, and each subfolder that has one as a whole', async () => {
    const result = await fleetRepo({
      ...cluster({ images: [{ name: 'redis', newName: 'mirror.example.com/redis' }], targetNamespace: 'shop' }),
      'apps/deep/er/cache.yml': pod('cache', 'redis:7'),
      'apps/web/kustomization.yaml': yaml({
        resources: ['web.yaml'],
        images: [{ name: 'web', newName: 'mirror.example.com/web' }],
      }),
      'apps/web/web.yaml': pod('web', 'web:1'),
    }).check();
    expect(result.images).toEqual(['mirror.example.com/redis:7', 'mirror.example.com/web:1']);
    expect(result.report.images.map(({ resource }) => resource).toSorted()).toEqual(['Pod/shop/cache', 'Pod/shop/web']);
    expect(result.exit).toBe(0);
  });

  test('.sourceignore files, the default rules and the policy file keep other YAML out of the build', async () => {
    const result = await fleetRepo({
      ...cluster({ path: './' }),
      '.sourceignore': 'docs/\n*.values.yaml\n',
      'apps/.sourceignore': '!keep.values.yaml\n',
      '.github/workflows/ci.yml': 'on: push\n',
      'docs/site.yaml': 'title: docs\n',
      'apps/app.values.yaml': 'replicas: 1\n',
      'apps/keep.values.yaml': pod('kept', 'mirror.example.com/kept:1'),
    }).check();
    expect(result.gating).toEqual([]);
    expect(result.report.images).toMatchObject([
      { image: 'mirror.example.com/kept:1', target: 'Kustomization/apps/apps' },
    ]);
  });

  test("YAML that is no manifest fails the build, unless the source's ignore leaves it out", async () => {
    const repo = fleetRepo({
      ...cluster(),
      'apps/a.yaml': pod('a', 'mirror.example.com/a:1'),
      'apps/notes.yaml': 'title: x\n',
    });
    expect(messagesOf(await repo.check(), 'render-failed')).toEqual([expect.stringContaining('notes.yaml')]);
    repo.write({
      'cluster/apps.yaml': documents(fleet({ ignore: 'notes.yaml' }), fluxKustomization('apps', { path: './apps' })),
    });
    expect((await repo.check()).exit).toBe(0);
  });

  test('a file added to it is judged, with the edits', async () => {
    const repo = fleetRepo({
      ...cluster({ images: [{ name: 'a', newName: 'mirror.example.com/a' }] }),
      'apps/a.yaml': pod('a', 'a:1'),
    });
    repo.write({ 'apps/new/b.yaml': pod('b', 'a:2', 'quay.io/b:1') });
    expect((await repo.check(['--base', 'main'])).gating).toEqual([
      'unreplaced-registry quay.io/b:1 apps/new/b.yaml:10',
    ]);
  });

  test('files outside it can be read, but none outside the repository', async () => {
    const repo = fleetRepo({
      ...cluster(),
      'apps/kustomization.yaml': yaml({ resources: ['../shared/a.yaml'] }),
      'shared/a.yaml': pod('a', 'mirror.example.com/a:1'),
      '../outside/a.yaml': pod('a', 'mirror.example.com/outside:1'),
    });
    expect(await repo.check()).toMatchObject({ exit: 0, images: ['mirror.example.com/a:1'] });
    repo.write({ ...cluster({ path: '../outside' }), apps: null });
    const result = await repo.check();
    expect(result.gating).toEqual([`render-failed ${repo.at('cluster/apps.yaml', '../outside')}`]);
    expect(result.stdout).not.toContain('outside:1');
  });

  test('deleting it fails the pull request at the path', async () => {
    const repo = fleetRepo({ ...cluster(), 'apps/a.yaml': pod('a', 'mirror.example.com/a:1') });
    repo.write({ apps: null });
    expect((await repo.check(['--base', 'main'])).gating).toEqual([
      `render-failed ${repo.at('cluster/apps.yaml', 'path:')}`,
    ]);
  });
});

describe('edits', () => {
  const apps = {
    'apps/kustomization.yaml': yaml({
      resources: ['web.yaml'],
      images: [{ name: 'web', newName: 'mirror.example.com/web' }],
    }),
    'apps/web.yaml': pod('web', 'web:1'),
  };

  test("an images entry is merged by field into the file's", async () => {
    const result = await fleetRepo({ ...cluster({ images: [{ name: 'web', newTag: '2' }] }), ...apps }).check();
    expect(result).toMatchObject({ exit: 0, images: ['mirror.example.com/web:2'] });
  });

  test('an entry that matches nothing is reported on the Kustomization', async () => {
    const repo = fleetRepo({ ...cluster({ images: [{ name: 'wbe', newTag: '2' }] }), ...apps });
    expect((await repo.check()).gating).toEqual([`ineffective-override ${repo.at('cluster/apps.yaml', 'wbe')}`]);
  });

  test('patches of every API version apply, and a finding lands in the patch', async () => {
    const target = { kind: 'Pod', name: 'web' };
    const add = (name) => [{ op: 'add', path: '/spec/containers/-', value: { name, image: `quay.io/${name}:1` } }];
    const merge = {
      apiVersion: 'v1',
      kind: 'Pod',
      metadata: { name: 'web' },
      spec: { containers: [{ name: 'merge', image: 'quay.io/merge:1' }] },
    };
    const repo = fleetRepo({
      ...cluster({
        patches: [{ target, patch: yaml(add('patch')) }],
        patchesStrategicMerge: [merge],
        patchesJson6902: [{ target, patch: add('json') }],
      }),
      ...apps,
    });
    expect((await repo.check()).gating.toSorted()).toEqual(
      ['json', 'merge', 'patch'].map(
        (name) => `unreplaced-registry quay.io/${name}:1 ${repo.at('cluster/apps.yaml', `quay.io/${name}`)}`,
      ),
    );
  });

  test('components are relative to the path, and a missing one can be forgiven', async () => {
    const result = await fleetRepo({
      ...cluster({ components: ['../parts/backup', '../parts/absent'], ignoreMissingComponents: true }),
      ...apps,
      'parts/backup/kustomization.yaml': yaml({ ...COMPONENT, resources: ['job.yaml'] }),
      'parts/backup/job.yaml': pod('backup', 'quay.io/backup:1'),
    }).check();
    expect(result.gating).toEqual(['unreplaced-registry quay.io/backup:1 parts/backup/job.yaml:8']);
  });
});

describe('postBuild', () => {
  const web = { 'apps/web.yaml': pod('web', '${REGISTRY}/web:${TAG:=1}') };
  const from = (...names) => names.map((name) => ({ kind: name.endsWith('secret') ? 'Secret' : 'ConfigMap', name }));

  test('inline variables beat references, and a later reference an earlier', async () => {
    const result = await fleetRepo({
      ...cluster(
        { postBuild: { substitute: { TAG: '3' }, substituteFrom: from('first', 'a-secret') } },
        store('ConfigMap', 'first', { data: { REGISTRY: 'quay.io', TAG: '2' } }),
        store('Secret', 'a-secret', { data: { REGISTRY: btoa('mirror.example.com\n'), PASSWORD: btoa('hunter2') } }),
      ),
      ...web,
    }).check();
    expect(result).toMatchObject({ exit: 0, images: ['mirror.example.com/web:3'] });
    expect(result.stdout).not.toContain('hunter2');
  });

  test('a variable that is encrypted, or that the repository lacks, leaves the image unresolved', async () => {
    const repo = fleetRepo({
      ...cluster(
        { postBuild: { substituteFrom: from('a-secret', 'absent') } },
        store('Secret', 'a-secret', { stringData: { HUB: encrypted('quay.io') } }),
      ),
      'apps/web.yaml': pod('web', '${HUB:=mirror.example.com}/a:1', '${OTHER}/b:1', 'mirror.example.com/c:${TAG}'),
    });
    const result = await repo.check();
    expect(result.gating.map((line) => line.split(' ').slice(0, 2).join(' ')).toSorted()).toEqual([
      'unresolved-image ${HUB}/a:1',
      'unresolved-image ${OTHER}/b:1',
    ]);
    expect(result.report.notes.join()).toContain('ConfigMap/apps/absent');
  });

  test('with no variables at all, even a default stays as written', async () => {
    const files = { 'apps/web.yaml': pod('web', '${REGISTRY:=mirror.example.com}/web:1') };
    expect((await fleetRepo({ ...cluster(), ...files }).check()).gating).toEqual([
      expect.stringMatching(/^unresolved-image/),
    ]);
    expect(
      (await fleetRepo({ ...cluster({ postBuild: { substituteStrategy: 'Always' } }), ...files }).check()).exit,
    ).toBe(0);
  });

  test("variables reach a HelmRelease's values with YAML's types, and a finding lands on the variable", async () => {
    const repo = fleetRepo({
      ...cluster({ postBuild: { substitute: { REGISTRY: 'ghcr.io', DEBUG: 'false' } } }),
      ...chart('charts/app', { 'templates/debug.yaml': `{{ if .Values.debug }}\n${pod('debug', 'busybox')}{{ end }}` }),
      'apps/app.yaml': localRelease({ values: { debug: '${DEBUG}', image: { registry: '${REGISTRY}' } } }),
    });
    expect((await repo.check()).gating).toEqual([
      `unreplaced-registry ghcr.io/acme/app:1.0.0 ${repo.at('cluster/apps.yaml', 'ghcr.io')}`,
    ]);
  });

  test('a change to a ConfigMap of variables reaches the images that use it', async () => {
    const settings = (REGISTRY) => ({
      'cluster/settings.yaml': store('ConfigMap', 'settings', { data: { REGISTRY } }),
    });
    const repo = fleetRepo({
      ...cluster({ postBuild: { substituteFrom: from('settings') } }),
      ...settings('mirror.example.com'),
      ...web,
    });
    repo.write(settings('quay.io'));
    expect((await repo.check(['--base', 'main'])).gating).toEqual([
      `unreplaced-registry quay.io/web:1 ${repo.at('cluster/settings.yaml', 'quay.io')}`,
    ]);
  });
});

describe('nesting', () => {
  test('two clusters that share a folder keep their own variables', async () => {
    const clusterOf = (name, REGISTRY) => ({
      [`clusters/${name}/all.yaml`]: documents(
        fleet(),
        fluxKustomization('root', { path: `./clusters/${name}` }),
        fluxKustomization('apps', { path: './apps' }),
        store('ConfigMap', 'settings', { data: { REGISTRY } }),
      ),
    });
    const result = await fleetRepo({
      ...clusterOf('eu', 'mirror.example.com'),
      ...clusterOf('us', 'quay.io'),
      'apps/web.yaml': fluxKustomization('web', {
        path: './web',
        postBuild: { substituteFrom: [{ kind: 'ConfigMap', name: 'settings' }] },
      }),
      'web/web.yaml': pod('web', '${REGISTRY}/web:1'),
    }).check();
    expect(result.images).toEqual(['mirror.example.com/web:1', 'quay.io/web:1']);
    expect(result.gating).toEqual([
      expect.stringMatching(/^unreplaced-registry quay.io\/web:1 clusters\/us\/all.yaml/),
    ]);
  });

  test('two that deploy each other end with a message', async () => {
    const result = await fleetRepo({
      ...cluster(),
      'apps/next.yaml': fluxKustomization('next', { path: './next' }),
      'next/back.yaml': documents(fluxKustomization('back', { path: './apps' }), pod('a', 'quay.io/a:1')),
    }).check();
    expect(result.images).toEqual(['quay.io/a:1']);
    expect([...messagesOf(result, 'render-failed'), ...result.report.notes].join()).toMatch(/cycle|itself|circle/);
  });
});

describe('an ArtifactGenerator', () => {
  const generated = (spec, name, path) => ({
    'cluster/apps.yaml': documents(
      fleet(),
      artifactGenerator('split', { sources: [{ alias: 'repo', ...HERE }], ...spec }),
      fluxKustomization('apps', {
        sourceRef: { kind: 'ExternalArtifact', name },
        path,
        images: [{ name: 'web', newName: 'mirror.example.com/web' }],
      }),
    ),
  });

  test('its copies are built, and a finding lands in the file that was copied', async () => {
    const copy = [
      { from: '@repo/src/common/**', to: '@artifact/base/', exclude: ['*.draft.yaml'] },
      { from: '@repo/src/extra/', to: '@artifact/' },
      { from: '@repo/src/prod.yaml', to: '@artifact/base/cache.yaml' },
    ];
    const repo = fleetRepo({
      ...generated({ artifacts: [{ name: 'apps', copy }] }, 'apps', './'),
      'src/common/web.yaml': pod('web', 'web:1'),
      'src/common/web.draft.yaml': 'title: no manifest\n',
      'src/common/cache.yaml': pod('cache', 'mirror.example.com/overwritten:1'),
      'src/extra/job.yaml': pod('job', 'web:2'),
      'src/prod.yaml': pod('cache', 'redis:7'),
    });
    const result = await repo.check();
    expect(result.gating).toEqual(['unreplaced-registry redis:7 src/prod.yaml:8']);
    const own = result.report.images.filter(({ target }) => target === 'Kustomization/apps/apps');
    expect(own.map(({ image }) => image).toSorted()).toEqual([
      'mirror.example.com/web:1',
      'mirror.example.com/web:2',
      'redis:7',
    ]);

    repo.write({ 'src/extra/more.yaml': pod('more', 'web:3', 'quay.io/more:1') });
    expect((await repo.check(['--base', 'main'])).gating).toEqual([
      'unreplaced-registry quay.io/more:1 src/extra/more.yaml:10',
    ]);
  });

  test('a path pattern makes an artifact for each folder', async () => {
    const artifacts = [{ name: '{app}-{env}', copy: [{ from: '@repo/src/{app}/envs/{env}/**', to: '@artifact/' }] }];
    const result = await fleetRepo({
      ...generated({ pathPattern: '@repo/src/{app}/envs/{env}', artifacts }, 'web-prod', './'),
      'src/Web/envs/prod/web.yaml': pod('web', 'web:1'),
    }).check();
    expect(result).toMatchObject({ exit: 0, images: ['mirror.example.com/web:1'] });
    expect(targetsOf(result, /^Kustomization/)).toEqual(['Kustomization/apps/apps']);
  });

  test('an artifact that nothing makes is reported', async () => {
    const result = await fleetRepo(generated({ artifacts: [] }, 'apps', './')).check();
    expect(messagesOf(result, 'render-failed')).toEqual([expect.stringContaining('no ArtifactGenerator')]);
  });
});

test.each([
  ['apps/shared', [expect.stringContaining('copies another repository to apps/shared')]],
  ['elsewhere', []],
])('a repository that is included at %s is reported if the folder takes it in', async (toPath, messages) => {
  const include = [{ repository: { name: 'shared' }, toPath }];
  const repo = fleetRepo({
    'cluster/apps.yaml': documents(fleet({ include }), fluxKustomization('apps', { path: './apps' })),
    'apps/pod.yaml': pod('app', 'mirror.example.com/app:1'),
  });
  expect(messagesOf(await repo.check(), 'render-failed')).toEqual(messages);
});
