import { describe, expect, test } from 'vitest';
import { chart, pod } from '../support/fixtures.js';
import {
  documents,
  encrypted,
  fleet,
  fleetRepo,
  fluxKustomization,
  localRelease,
  messagesOf,
  policy,
  source,
  store,
  yaml,
} from './objects.js';

const MIRROR = 'mirror.example.com';
const cluster = (substitute) => ({
  'cluster/apps.yaml': documents(fleet(), fluxKustomization('apps', { path: './apps', postBuild: { substitute } })),
});
const release = (image) => ({ ...chart('charts/app'), 'apps/app.yaml': localRelease({ values: { image } }) });
const withoutFlux = (image, variables) =>
  fleetRepo({ ...release(image), 'apps/source.yaml': fleet(), ...policy({ variables }) });

describe("Flux's variables", () => {
  test('do not reach a workload that opts out', async () => {
    const metadata = { name: 'out', annotations: { 'kustomize.toolkit.fluxcd.io/substitute': 'disabled' } };
    const spec = { containers: [{ name: 'out', image: '${REGISTRY}/out:1' }] };
    const repo = fleetRepo({
      ...cluster({ REGISTRY: MIRROR }),
      'apps/in.yaml': pod('in', '${REGISTRY}/in:1'),
      'apps/out.yaml': yaml({ apiVersion: 'v1', kind: 'Pod', metadata, spec }),
    });
    expect((await repo.check()).gating).toEqual([
      `unresolved-image \${REGISTRY}/out:1 ${repo.at('apps/out.yaml', 'image:')}`,
    ]);
  });

  test.each(['${TAG}', '${OTHER:=1.20}', '1.${MINOR}'])(
    'turn %s into 1.2, which is reported where it is used',
    async (tag) => {
      const repo = fleetRepo({ ...cluster({ TAG: '1.20', MINOR: '20' }), ...release({ registry: MIRROR, tag }) });
      expect((await repo.check()).gating).toEqual([
        `invalid-image ${MIRROR}/acme/app:1.2 ${repo.at('apps/app.yaml', 'tag:')}`,
      ]);
    },
  );

  test('leave a dead key to be reported on its own line', async () => {
    const repo = fleetRepo({ ...cluster({ REGISTRY: MIRROR }), ...release({ regsitry: '${REGISTRY}' }) });
    expect((await repo.check()).gating).toContain(`ineffective-override ${repo.at('apps/app.yaml', 'regsitry')}`);
  });

  test('must be strings', async () => {
    const repo = fleetRepo({ ...cluster({ TAG: 1.2 }), 'apps/app.yaml': pod('app', `${MIRROR}/app:\${TAG}`) });
    expect((await repo.check()).gating).toEqual([`render-failed ${repo.at('cluster/apps.yaml', 'TAG:')}`]);
  });

  test("beat the policy's in a release, as they do in a workload", async () => {
    const repo = fleetRepo({
      ...cluster({ REGISTRY: 'ghcr.io' }),
      ...release({ registry: '${REGISTRY}' }),
      ...policy({ variables: { REGISTRY: MIRROR } }),
    });
    expect((await repo.check()).images).toEqual(['ghcr.io/acme/app:1.0.0']);
  });
});

describe('a variable that nothing defines', () => {
  const WEB = { 'apps/web.yaml': pod('web', `${MIRROR}/web:\${TAG}`) };
  const deployedWith = (spec, ...more) => ({
    'cluster/apps.yaml': documents(fleet(), fluxKustomization('apps', { path: './apps', ...spec }), ...more),
  });
  const fromSite = { postBuild: { substituteFrom: [{ kind: 'ConfigMap', name: 'site' }] } };
  const site = (data, annotations) => store('ConfigMap', 'site', { metadata: { name: 'site', annotations }, data });

  test.each([
    ['inline variables', cluster({ OTHER: 'x' })],
    ['a ConfigMap', deployedWith(fromSite, site({ OTHER: 'x' }))],
  ])('is empty beside %s', async (_, files) => {
    const result = await fleetRepo({ ...files, ...WEB }).check();
    expect(result.gating).toEqual([`invalid-image ${MIRROR}/web: apps/web.yaml:8`]);
    expect(messagesOf(result, 'invalid-image')).toEqual([expect.stringContaining('does not define ${TAG}')]);
  });

  test.each([
    ['a ConfigMap that the repository lacks', deployedWith(fromSite)],
    [
      'a ConfigMap that a controller fills',
      deployedWith(fromSite, site({ A: 'x' }, { 'reflector.v1.k8s.emberstack.com/reflects': 'a/b' })),
    ],
    ['an encrypted value', deployedWith(fromSite, site({ TAG: encrypted('1') }))],
    ['the policy', { ...cluster({ OTHER: 'x' }), ...policy({ variables: { TAG: '1' } }) }],
    [
      'the pipeline that pushes an artifact',
      {
        ...deployedWith(
          { sourceRef: { kind: 'OCIRepository', name: 'a' } },
          source('OCIRepository', 'a', { url: 'oci://a.example.com/a' }),
        ),
        ...policy({ sources: [{ from: 'oci://a.example.com/a', to: '.' }] }),
      },
    ],
  ])('is no finding if it could come from %s', async (_, files) => {
    expect((await fleetRepo({ ...files, ...WEB }).check()).report.findings).toEqual([]);
  });

  test('leaves a valid name where it is only a suffix, and an unresolved one where it is the registry', async () => {
    const images = [`${MIRROR}/web:1\${SUFFIX}`, '${HUB}/web:${TAG}'];
    const result = await fleetRepo({ ...cluster({ OTHER: 'x' }), 'apps/web.yaml': pod('web', ...images) }).check();
    expect(result.images).toEqual([images[1], `${MIRROR}/web:1`]);
    expect(result.gating).toEqual([`unresolved-image ${images[1]} apps/web.yaml:10`]);
  });

  test('may be filled in by the program that is given a manifest', async () => {
    const env = [{ name: 'TEMPLATE', value: WEB['apps/web.yaml'] }];
    const spec = { containers: [{ name: 'a', image: `${MIRROR}/a:1`, env }] };
    const runner = yaml({ apiVersion: 'v1', kind: 'Pod', metadata: { name: 'a' }, spec });
    expect((await fleetRepo({ ...deployedWith({}), 'apps/a.yaml': runner }).check()).exit).toBe(0);
  });

  test('is not substituted without braces', async () => {
    const repo = fleetRepo({ ...cluster({ TAG: 'v1' }), 'apps/web.yaml': pod('web', `${MIRROR}/web:$TAG`) });
    expect((await repo.check()).gating).toEqual([`invalid-image ${MIRROR}/web:$TAG apps/web.yaml:8`]);
  });

  test('ends a whole name in values with its colon', async () => {
    const repo = fleetRepo({
      ...cluster({ OTHER: 'x' }),
      ...release(`${MIRROR}/app:\${TAG}`),
      ...chart('charts/app', {
        'values.yaml': 'image: app\n',
        'templates/pod.yaml': pod('app', '"{{ .Values.image }}"'),
      }),
    });
    expect((await repo.check()).gating).toEqual([`invalid-image ${MIRROR}/app: ${repo.at('apps/app.yaml', 'image:')}`]);
  });

  test("is null in a release's values, where the chart decides what follows", async () => {
    const files = { ...cluster({ OTHER: 'x' }), ...release({ registry: MIRROR, tag: '${TAG}' }) };
    const repo = fleetRepo(files);
    expect((await repo.check()).gating).toEqual([
      `invalid-image ${MIRROR}/acme/app: ${repo.at('apps/app.yaml', 'tag:')}`,
    ]);
    repo.write({ 'charts/app/templates/pod.yaml': pod('app', `${MIRROR}/app:{{ .Values.image.tag | default "2" }}`) });
    expect((await repo.check()).images).toEqual([`${MIRROR}/app:2`]);
  });

  test.each([
    ['a workload', WEB, `${MIRROR}/web:\${TAG}`],
    ['a release', release({ registry: MIRROR, tag: '${TAG}' }), `${MIRROR}/acme/app:\${TAG}`],
  ])('reaches the cluster as written when the last variable of %s is removed', async (_, files, image) => {
    const script = store('ConfigMap', 'run', { data: { 'run.sh': `run --image=${MIRROR}/job:\${VERSION:=1}\n` } });
    const repo = fleetRepo({ ...cluster({ TAG: 'v1' }), ...files, 'apps/run.yaml': script });
    repo.write(deployedWith({}));
    const { findings } = (await repo.check(['--base', 'main'])).report;
    expect(findings).toMatchObject([{ rule: 'invalid-image', image, message: expect.stringContaining('as written') }]);
  });
});

describe("the policy's variables", () => {
  test.each(['1.20', '1234567'])('keep the tag %s as text', async (TAG) => {
    const repo = withoutFlux({ registry: MIRROR, tag: '${TAG}' }, { TAG });
    expect(await repo.check()).toMatchObject({ exit: 0, images: [`${MIRROR}/acme/app:${TAG}`] });
  });

  test('bring no default into force where Flux substitutes nothing', async () => {
    const repo = withoutFlux({ registry: `\${REGISTRY:=${MIRROR}}` }, { OTHER: 'x' });
    expect((await repo.check()).report.findings).toMatchObject([{ rule: 'unresolved-image' }]);
  });

  test('beat a default in the values that a release refers to', async () => {
    const values = yaml({ image: { registry: `\${REGISTRY:=${MIRROR}}` } });
    const repo = fleetRepo({
      ...chart('charts/app'),
      ...cluster({ OTHER: 'x' }),
      'apps/app.yaml': localRelease({ valuesFrom: [{ kind: 'ConfigMap', name: 'values' }] }),
      'apps/values.yaml': store('ConfigMap', 'values', { data: { 'values.yaml': values } }),
      ...policy({ variables: { REGISTRY: 'ghcr.io' } }),
    });
    expect((await repo.check()).images).toEqual(['ghcr.io/acme/app:1.0.0']);
  });
});
