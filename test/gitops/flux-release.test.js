import { describe, expect, test } from 'vitest';
import { chart, pod } from '../support/fixtures.js';
import { chartRepository, helmLogin, LOGIN, registry } from '../support/servers.js';
import {
  artifactGenerator,
  documents,
  fleet,
  fleetRepo,
  helmRelease,
  HERE,
  localRelease,
  messagesOf,
  source,
  targetsOf,
  yaml,
} from './objects.js';

const MIRRORED = { image: { registry: 'mirror.example.com' } };
const withRelease = (text, files) =>
  fleetRepo({ ...chart('charts/app', files), 'cluster/app.yaml': documents(fleet(), text) });
const tagged = (name, files) =>
  chart(name, {
    'templates/pod.yaml': pod(name, `"{{ .Values.image.registry }}/${name}:{{ .Chart.Version }}"`),
    ...files,
  });
const fromRepository = (name, version, values = MIRRORED) =>
  helmRelease(name, {
    chart: { spec: { chart: name, version, sourceRef: { kind: 'HelmRepository', name: 'charts' } } },
    values,
  });

describe('a chart of this repository', () => {
  test('the release has the name and namespace that Flux gives it', async () => {
    const files = {
      'templates/pod.yaml': pod('a', 'mirror.example.com/{{ .Release.Namespace }}/{{ .Release.Name }}:1'),
    };
    const result = await withRelease(localRelease({ targetNamespace: 'shop' }), files).check();
    expect(result.images).toEqual(['mirror.example.com/shop/shop-app:1']);
    expect(targetsOf(result, /^Helm/)).toEqual(['HelmRelease/apps/app']);
    const long = await withRelease(localRelease({ releaseName: 'a'.repeat(60) }), files).check();
    expect(long.images).toEqual([expect.stringMatching(/\/apps\/a{40}-[\da-f]{12}:1$/)]);
  });

  test('valuesFiles start at the root, and replace the defaults', async () => {
    const files = {
      'values.yaml': 'sidecar: quay.io/sidecar:1\n',
      'prod.yaml': yaml({ image: { registry: 'mirror.example.com', repository: 'app', tag: '2' } }),
      'templates/sidecar.yaml': `{{ with .Values.sidecar }}\n${pod('sidecar', '{{ . }}')}{{ end }}`,
    };
    const chartSpec = { valuesFiles: ['./charts/app/prod.yaml', 'absent.yaml'], ignoreMissingValuesFiles: true };
    expect(await withRelease(localRelease({}, chartSpec), files).check()).toMatchObject({
      exit: 0,
      images: ['mirror.example.com/app:2'],
    });
  });

  test('tests count only when Flux runs them, and hooks unless it never does', async () => {
    const hook = (name) =>
      pod(name, `mirror.example.com/${name}:1`).replace('spec:', `  annotations: {helm.sh/hook: ${name}}\nspec:`);
    const files = { 'templates/pod.yaml': documents(hook('test'), hook('pre-install')) };
    const imagesWith = async (spec) => (await withRelease(localRelease(spec), files).check()).images;
    const never = { disableHooks: true };
    expect(await imagesWith({ install: never })).toEqual(['mirror.example.com/pre-install:1']);
    expect(await imagesWith({ test: { enable: true } })).toHaveLength(2);
    expect(await imagesWith({ install: never, upgrade: never })).toEqual([]);
  });

  test('post-renderers run in order, and a finding lands on the last that set the name', async () => {
    const rename = (name, newName) => ({ kustomize: { images: [{ name, newName }] } });
    const postRenderers = [
      rename('quay.io/acme/app', 'mirror.example.com/app'),
      rename('mirror.example.com/app', 'ghcr.io/app'),
    ];
    const repo = withRelease(localRelease({ postRenderers }));
    expect((await repo.check()).gating).toEqual([
      `unreplaced-registry ghcr.io/app:1.0.0 ${repo.at('cluster/app.yaml', 'ghcr.io')}`,
    ]);
  });

  test("an overlay's patch of the values is where the finding lands", async () => {
    const repo = fleetRepo({
      ...chart('charts/app'),
      'base/kustomization.yaml': yaml({ resources: ['app.yaml'] }),
      'base/app.yaml': documents(fleet(), localRelease({ values: MIRRORED })),
      'prod/kustomization.yaml': yaml({ resources: ['../base'], patches: [{ path: 'values.yaml' }] }),
      'prod/values.yaml': helmRelease('app', { values: { image: { registry: 'ghcr.io' } } }),
    });
    expect((await repo.check()).gating).toEqual([
      `unreplaced-registry ghcr.io/acme/app:1.0.0 ${repo.at('prod/values.yaml', 'ghcr.io')}`,
    ]);
  });

  test('a dead key is reported in spec.values', async () => {
    const repo = withRelease(localRelease({ values: { image: { regsitry: 'mirror.example.com' } } }));
    expect((await repo.check()).gating).toContain(`ineffective-override ${repo.at('cluster/app.yaml', 'regsitry')}`);
  });

  test('a fix goes into a release that has no values yet', async () => {
    const repo = withRelease(localRelease());
    repo.write({
      '.imagegate.yml': yaml({
        allow: ['mirror.example.com'],
        mirrors: [{ from: 'quay.io', to: 'mirror.example.com' }],
      }),
    });
    await repo.run(['fix']);
    expect(repo.read('cluster/app.yaml')).toContain('  values:\n    image:\n      registry: mirror.example.com\n');
    expect((await repo.check()).exit).toBe(0);
  });

  test('a change to the chart reaches the release', async () => {
    const repo = withRelease(localRelease({ values: MIRRORED }));
    repo.write({ 'charts/app/templates/job.yaml': pod('job', 'busybox:1') });
    expect((await repo.check(['--base', 'main'])).gating).toEqual([
      'unreplaced-registry busybox:1 charts/app/templates/job.yaml:8',
    ]);
  });
});

describe('a remote chart', () => {
  test('a range resolves to the newest version, behind a login, and the cache serves --offline', async () => {
    const server = await chartRepository({ login: LOGIN });
    for (const version of ['1.0.0', '1.2.0', '2.0.0']) await server.add(tagged('web'), version);
    const repo = fleetRepo({
      'app.yaml': documents(source('HelmRepository', 'charts', { url: server.url }), fromRepository('web', '1.x')),
    });
    expect(messagesOf(await repo.check(), 'render-failed')).toEqual([expect.stringContaining('401')]);

    await helmLogin(repo.home, server.url);
    const result = await repo.check();
    expect(result).toMatchObject({ exit: 0, images: ['mirror.example.com/web:1.2.0'] });
    expect(result.report.targets).toContainEqual(
      expect.objectContaining({ charts: [{ name: 'web', version: '1.2.0' }] }),
    );
    server.stop();
    expect((await repo.check(['--offline'])).images).toEqual(result.images);
  });

  test('a version bump shows the images that it brings, and no other release is fetched', async () => {
    const server = await chartRepository();
    await server.add(tagged('web'), '1.0.0');
    await server.add(tagged('web', { 'templates/job.yaml': pod('job', 'busybox:1') }), '1.1.0');
    await server.add(tagged('other'), '1.0.0');
    const repo = fleetRepo({
      'cluster/source.yaml': source('HelmRepository', 'charts', { url: server.url }),
      'cluster/web.yaml': fromRepository('web', '1.0.0'),
      'cluster/other.yaml': fromRepository('other', '1.0.0'),
    });
    repo.write({ 'cluster/web.yaml': fromRepository('web', '1.1.0') });
    const result = await repo.check(['--base', 'main']);
    expect(result.gating).toEqual([expect.stringMatching(/^unreplaced-registry busybox:1 cluster\/web.yaml/)]);
    expect(result.report.imageChanges).toContainEqual(
      expect.objectContaining({ from: 'mirror.example.com/web:1.0.0', to: 'mirror.example.com/web:1.1.0' }),
    );
    expect(server.requests.filter(({ url }) => url.includes('other'))).toEqual([]);
  });

  const referring = (kind, name, spec) => [
    source(kind, name, spec),
    helmRelease(name, { chartRef: { kind, name }, values: MIRRORED }),
  ];

  test('every kind of OCI source is followed', async () => {
    const server = await registry();
    const digest = await server.addChart(tagged('web'), '1.0.0');
    for (const version of ['1.1.0', '2.0.0', '3.0.0', '4.0.0']) await server.addChart(tagged('web'), version);
    const url = `${server.repo}/web`;
    const result = await fleetRepo({
      'app.yaml': documents(
        source('HelmRepository', 'charts', { type: 'oci', url: server.repo }),
        fromRepository('web', '4.0.0'),
        ...referring('OCIRepository', 'by-digest', { url, ref: { digest } }),
        ...referring('OCIRepository', 'by-range', { url, ref: { semver: '1.x', tag: '4.0.0' } }),
        ...referring('OCIRepository', 'by-tag', { url, ref: { tag: '2.0.0' } }),
        ...referring('HelmChart', 'by-chart', {
          chart: 'web',
          version: '3.0.0',
          sourceRef: { kind: 'HelmRepository', name: 'charts' },
        }),
      ),
    }).check();
    expect(result.images).toEqual(
      ['1.0.0', '1.1.0', '2.0.0', '3.0.0', '4.0.0'].map((tag) => `mirror.example.com/web:${tag}`),
    );
  });

  test('semverFilter narrows a range, online and from the cache', async () => {
    const server = await registry();
    for (const version of ['1.0.0-rc.1', '1.1.0']) await server.addChart(tagged('web'), version);
    const ranged = (name, semverFilter) =>
      referring('OCIRepository', name, { url: `${server.repo}/web`, ref: { semver: '>=1.0.0-0', semverFilter } });
    const repo = fleetRepo({
      'app.yaml': documents(...ranged('staging', '-rc'), ...ranged('prod'), ...ranged('broken', '(')),
    });
    for (const args of [[], ['--offline']]) {
      const result = await repo.check(args);
      expect(result.images).toEqual(['mirror.example.com/web:1.0.0-rc.1', 'mirror.example.com/web:1.1.0']);
      expect(messagesOf(result, 'render-failed')).toEqual([expect.stringContaining('regexp')]);
    }
  });

  test('a bump of the source object alone reaches its release', async () => {
    const server = await registry();
    await server.addChart(tagged('web'), '1.0.0');
    await server.addChart(tagged('web', { 'templates/job.yaml': pod('job', 'busybox:1') }), '2.0.0');
    const pinned = (tag) => ({
      'sources/web.yaml': source('OCIRepository', 'web', { url: `${server.repo}/web`, ref: { tag } }),
    });
    const repo = fleetRepo({
      ...pinned('1.0.0'),
      'apps/web.yaml': helmRelease('web', { chartRef: { kind: 'OCIRepository', name: 'web' }, values: MIRRORED }),
    });
    repo.write(pinned('2.0.0'));
    expect((await repo.check(['--base', 'main'])).gating).toEqual([
      expect.stringMatching(/^unreplaced-registry busybox:1 /),
    ]);
  });

  test("an artifact can merge a file of this repository into a chart's values", async () => {
    const server = await registry();
    await server.addChart(tagged('web'), '1.0.0');
    const copy = [
      { from: '@chart/', to: '@artifact/' },
      { from: '@repo/web/prod.yaml', to: '@artifact/web/values.yaml', strategy: 'Merge' },
    ];
    const sources = [
      { alias: 'chart', kind: 'OCIRepository', name: 'web' },
      { alias: 'repo', ...HERE },
    ];
    const result = await fleetRepo({
      'web/prod.yaml': 'image:\n  registry: ghcr.io\n',
      'cluster/app.yaml': documents(
        fleet(),
        source('OCIRepository', 'web', { url: `${server.repo}/web`, ref: { tag: '1.0.0' } }),
        artifactGenerator('web', { sources, artifacts: [{ name: 'composed', copy }] }),
        helmRelease('web', { chartRef: { kind: 'ExternalArtifact', name: 'composed' } }),
      ),
    }).check();
    expect(result.gating).toEqual(['unreplaced-registry ghcr.io/web:1.0.0 web/prod.yaml:2']);
  });
});

test.each([
  [
    'a source that is missing',
    fromRepository('web'),
    'sourceRef',
    /HelmRepository\/apps\/charts, which is not in this repository/,
  ],
  ['values that are a list', localRelease({ values: ['a'] }), 'values:', /spec.values must be a mapping/],
  ['no chart', helmRelease('app', undefined), 'apiVersion: helm', /exactly one of chart and chartRef/],
  [
    'a chart that is missing',
    localRelease({}, { chart: 'charts/gone' }),
    'gone',
    /charts\/gone, which its source does not have/,
  ],
  ['a variable with no value', localRelease({}, { chart: 'charts/${APP}' }), 'APP', /holds \$\{APP\}/],
])('%s is reported with its cause', async (_, release, text, message) => {
  const repo = withRelease(release, {
    'values.yaml': yaml({ image: { ...MIRRORED.image, repository: 'app', tag: '1' } }),
  });
  const result = await repo.check();
  expect(result.gating).toEqual([`render-failed ${repo.at('cluster/app.yaml', text)}`]);
  expect(messagesOf(result, 'render-failed')).toEqual([expect.stringMatching(message)]);
});
