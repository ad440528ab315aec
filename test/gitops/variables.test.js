import { describe, expect, test } from 'vitest';
import { chart, pod } from '../support/fixtures.js';
import { documents, fleet, fleetRepo, fluxKustomization, localRelease, policy, store, yaml } from './objects.js';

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

  test('turn a tag of "1.20" into 1.2, which is reported where it is used', async () => {
    const repo = fleetRepo({ ...cluster({ TAG: '1.20' }), ...release({ registry: MIRROR, tag: '${TAG}' }) });
    expect((await repo.check()).gating).toEqual([
      `invalid-image ${MIRROR}/acme/app:1.2 ${repo.at('apps/app.yaml', 'tag:')}`,
    ]);
  });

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
