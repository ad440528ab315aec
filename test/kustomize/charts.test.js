import { describe, expect, test } from 'vitest';
import { chart, pod } from '../support/fixtures.js';
import { chartRepository } from '../support/servers.js';
import { builtin, checked, MIRROR, placeOf, policy, repoOf, resource, ROOT, yaml } from './support.js';

const APP = 'quay.io/acme/app';
const from = (registry) => ({ image: { registry } });
const SWITCHED_OFF = {
  'templates/debug.yaml': `{{- if .Values.debug }}\n${pod('debug', 'quay.io/acme/debugger:1')}{{- end }}\n`,
};

describe('helmCharts', () => {
  const inflating = (settings, more) => ({
    ...chart('prod/charts/app', SWITCHED_OFF),
    'prod/one.yaml': yaml(from('one.io')),
    'prod/two.yaml': yaml(from('two.io')),
    [ROOT]: yaml({ helmCharts: [{ name: 'app', ...settings }], ...more }),
  });
  const BOTH = { valuesFile: 'one.yaml', valuesInline: from('inline.io') };

  test.each([
    ["the chart's default", {}, 'quay.io', 'prod/charts/app/values.yaml'],
    ['valuesFile', { valuesFile: 'one.yaml' }, 'one.io', 'prod/one.yaml'],
    ['valuesInline over valuesFile', BOTH, 'inline.io', ROOT],
    ['valuesFile when valuesMerge is merge', { ...BOTH, valuesMerge: 'merge' }, 'one.io', 'prod/one.yaml'],
    [
      'the default when valuesMerge is replace',
      { ...BOTH, valuesInline: { a: 1 }, valuesMerge: 'replace' },
      'quay.io',
      'prod/charts/app/values.yaml',
    ],
    ['additionalValuesFiles over all', { ...BOTH, additionalValuesFiles: ['two.yaml'] }, 'two.io', 'prod/two.yaml'],
  ])('a finding lands on %s', async (_, settings, registry, file) => {
    const { gating, at, report } = await checked(inflating(settings, { namePrefix: 'x-' }));
    expect(gating).toEqual([`unreplaced-registry ${registry}/acme/app:1.0.0 ${at(file, registry)}`]);
    expect(report.targets.map(({ name }) => name)).toEqual(['prod']);
  });

  test('an entry gives the tag and the values keep the registry', async () => {
    const { gating, at, report } = await checked(
      inflating(BOTH, { images: [{ name: 'inline.io/acme/app', newTag: 'v2' }] }),
    );
    expect(gating).toEqual([`unreplaced-registry inline.io/acme/app:v2 ${at(ROOT, 'registry')}`]);
    expect(report.images[0].original).toBe(`${APP}:1.0.0`);
  });

  test('fix quotes a tag that YAML changed in the values, though an entry moves the image', async () => {
    const repo = repoOf({
      ...inflating({ valuesFile: 'one.yaml' }, { images: [{ name: APP, newName: `${MIRROR}/app` }] }),
      'prod/one.yaml': 'image:\n  tag: 1.20\n',
    });
    await repo.run(['fix']);
    expect(repo.read('prod/one.yaml')).toBe('image:\n  tag: "1.20"\n');
  });

  test('a misspelt field is refused, as Kustomize refuses it', async () => {
    const { gating, at } = await checked(inflating({ valueInline: from(MIRROR) }));
    expect(gating).toEqual([`render-failed ${at(ROOT, 'valueInline')}`]);
  });

  test('a misspelt value is dead', async () => {
    const { of, at } = await checked(inflating({ valuesInline: { image: { registy: MIRROR } } }));
    expect(of('ineffective-override').map(placeOf)).toEqual([at(ROOT, 'registy')]);
  });

  test('an entry for a part that is switched off is dormant, and a misspelt one is not', async () => {
    const images = [APP, 'quay.io/acme/debugger', 'quay.io/acme/debugge'].map((name) => ({
      name,
      newName: name.replace('quay.io', MIRROR),
    }));
    const { gating } = await checked(inflating({}, { images }));
    expect(gating).toEqual([`ineffective-override ${ROOT}:8`]);
  });

  test.each([
    [
      'the former field',
      { helmChartInflationGenerator: [{ chartName: 'app', chartHome: '../charts', valuesLocal: from('inline.io') }] },
    ],
    [
      'the plugin',
      {
        generators: [
          builtin('HelmChartInflationGenerator', {
            name: 'app',
            chartHome: '../charts',
            valuesInline: from('inline.io'),
          }),
        ],
      },
    ],
    [
      'helmGlobals',
      { helmGlobals: { chartHome: '../charts' }, helmCharts: [{ name: 'app', valuesInline: from('inline.io') }] },
    ],
  ])('%s is read too', async (_, fields) => {
    const { gating, at } = await checked({ ...chart('charts/app'), [ROOT]: yaml(fields) });
    expect(gating).toEqual([`unreplaced-registry inline.io/acme/app:1.0.0 ${at(ROOT, 'registry')}`]);
  });

  test("a remote chart is fetched outside the tree, and the finding is on the user's lines", async () => {
    const charts = await chartRepository();
    await charts.add(chart('app'));
    const { gating, repo, report } = await checked({
      [ROOT]: yaml({ namespace: 'a', helmCharts: [{ name: 'app', repo: charts.url, version: '1.x' }] }),
    });
    expect(gating).toEqual([`unreplaced-registry ${APP}:1.0.0 ${ROOT}:3`]);
    expect(report.targets[0].charts).toEqual([{ name: 'app', version: '1.0.0' }]);
    expect(repo.git('status', '--porcelain')).toBe('');
  });

  test('fix sets the value', async () => {
    const repo = repoOf({ ...inflating(BOTH), ...policy({ mirrors: [{ from: 'inline.io', to: MIRROR }] }) });
    await repo.run(['fix']);
    expect(repo.read(ROOT)).toBe(yaml({ helmCharts: [{ name: 'app', ...BOTH, valuesInline: from(MIRROR) }] }));
  });
});

describe("a HelmRelease's post-renderers", () => {
  const HOOK = pod('hook', 'quay.io/acme/hook:1').replace(
    'metadata:',
    'metadata:\n  annotations: {helm.sh/hook: pre-install}',
  );
  const sourceRef = { kind: 'GitRepository', name: 'fleet' };
  const released = (renderers, spec, files) => ({
    ...chart('charts/app', files),
    'apps/source.yaml': resource(
      'GitRepository',
      'fleet',
      { spec: { url: 'https://git.example.com/a/b' } },
      'source.toolkit.fluxcd.io/v1',
    ),
    'apps/app.yaml': resource(
      'HelmRelease',
      'app',
      {
        spec: {
          chart: { spec: { chart: './charts/app', sourceRef } },
          postRenderers: renderers.map((kustomize) => ({ kustomize })),
          ...spec,
        },
      },
      'helm.toolkit.fluxcd.io/v2',
    ),
  });

  test('run in order', async () => {
    const patch = pod('app', 'patched.io/app:1');
    const { gating, at } = await checked(
      released([{ patches: [{ patch }] }, { images: [{ name: 'patched.io/app', newTag: 'v2' }] }]),
    );
    expect(gating).toEqual([`unreplaced-registry patched.io/app:v2 ${at('apps/app.yaml', 'image: patched.io')}`]);
  });

  test('report an entry that lacks the registry, and fix respells it', async () => {
    const { of, at, repo } = await checked(released([{ images: [{ name: 'acme/app', newName: `${MIRROR}/app` }] }]));
    expect(of('ineffective-override').map(placeOf)).toEqual([at('apps/app.yaml', 'name: acme/app')]);
    await repo.run(['fix']);
    expect(await repo.check()).toMatchObject({ exit: 0, images: [`${MIRROR}/app:1.0.0`] });
  });

  test.each([
    ['combined', `${MIRROR}/hook:1`],
    ['nohooks', 'quay.io/acme/hook:1'],
  ])('treat hooks as the strategy %s says', async (postRenderStrategy, hook) => {
    const images = ['app', 'hook'].map((name) => ({ name: `quay.io/acme/${name}`, newName: `${MIRROR}/${name}` }));
    const result = await checked(released([{ images }], { postRenderStrategy }, { 'templates/hook.yaml': HOOK }));
    expect(result.images).toEqual([`${MIRROR}/app:1.0.0`, hook]);
  });
});
