import { describe, expect, test } from 'vitest';
import { pod } from '../support/fixtures.js';
import {
  applicationSet,
  applicationWith,
  documents,
  FLEET,
  fleet,
  fleetRepo,
  fluxKustomization,
  policy,
  store,
  yaml,
} from './objects.js';

const FOLDERS = {
  'mirrors/set.yaml': yaml({
    apiVersion: 'config.openshift.io/v1',
    kind: 'ImageTagMirrorSet',
    metadata: { name: 'quay' },
    spec: { imageTagMirrors: [{ source: 'quay.io', mirrors: ['mirror.example.com'] }] },
  }),
  'near/pod.yaml': pod('near', 'quay.io/near:1'),
  'far/pod.yaml': pod('far', 'quay.io/far:1'),
};
const to = (path, destination) => applicationWith(path, { source: { repoURL: FLEET, path }, destination });
const [A, B] = [{ server: 'https://a.example.com' }, { server: 'https://b.example.com' }];
const HUB = { server: 'https://kubernetes.default.svc' };
const secret = (name, { server }) =>
  store('Secret', name, {
    metadata: { name, labels: { 'argocd.argoproj.io/secret-type': 'cluster' } },
    stringData: { name },
    data: { server: btoa(`${server}:443/`) },
  });
const flux = (name, kubeConfig) => fluxKustomization(name, { path: `./${name}`, kubeConfig });
const generated = applicationSet('all', {
  generators: [
    {
      list: {
        elements: [
          { path: 'mirrors', ...A },
          { path: 'near', ...A },
          { path: 'far', ...B },
        ],
      },
    },
  ],
  template: {
    metadata: { name: '{{path}}' },
    spec: { source: { repoURL: FLEET, path: '{{path}}' }, destination: { server: '{{server}}' } },
  },
});

test.each([
  ['two servers', { 'hub/apps.yaml': documents(to('mirrors', A), to('near', A), to('far', B)) }],
  [
    'one server in two roots',
    { 'one/apps.yaml': to('mirrors', A), 'two/apps.yaml': documents(to('near', A), to('far', B)) },
  ],
  [
    'both names of the hub',
    { 'hub/apps.yaml': documents(to('mirrors', HUB), to('near', { name: 'in-cluster' }), to('far', { name: 'edge' })) },
  ],
  [
    "a server and its Secret's name",
    {
      'hub/apps.yaml': documents(to('mirrors', A), to('near', { name: 'a' }), to('far', { name: 'b' })),
      'secrets/all.yaml': documents(secret('a', A), secret('b', B)),
    },
  ],
  [
    'a Secret that names the hub',
    { 'hub/apps.yaml': documents(secret('main', HUB), to('mirrors', HUB), to('near', { name: 'main' }), to('far', B)) },
  ],
  ['an ApplicationSet', { 'hub/apps.yaml': generated }],
  [
    "Flux's kubeConfig",
    {
      'hub/apps.yaml': documents(fleet(), flux('mirrors'), flux('near'), flux('far', { secretRef: { name: 'edge' } })),
    },
  ],
])('a mirror set covers only the cluster that it is sent to: %s', async (_, objects) => {
  const { gating } = await fleetRepo({ ...FOLDERS, ...objects }).check();
  expect(gating).toEqual(['unreplaced-registry quay.io/far:1 far/pod.yaml:8']);
});

describe('a change that stops deploying an object and leaves its file', () => {
  const { 'far/pod.yaml': _far, ...folders } = FOLDERS;
  const UNCOVERED = ['unreplaced-registry quay.io/near:1 near/pod.yaml:8'];
  const listing = (...resources) => yaml({ resources });
  const withFlux = (...names) => ({ 'hub/apps.yaml': documents(fleet(), ...names.map((name) => flux(name))) });
  const withArgo = (...names) => ({ 'hub/apps.yaml': documents(...names.map((name) => to(name, A))) });
  const built = { 'mirrors/kustomization.yaml': listing('set.yaml') };
  const changed = (before, change) => {
    const repo = fleetRepo({ ...folders, ...before });
    repo.write(change);
    return repo.check(['--base', 'main']);
  };

  test.each([
    ['a Flux Kustomization', withFlux('mirrors', 'near'), withFlux('near')],
    ['an Application', withArgo('mirrors', 'near'), withArgo('near')],
    ['one of a kustomization', { ...built, ...withFlux('mirrors', 'near') }, withFlux('near')],
    [
      'one of a folder that moves',
      withFlux('mirrors', 'near'),
      { ...withFlux('near'), 'mirrors/set.yaml': null, 'attic/set.yaml': FOLDERS['mirrors/set.yaml'] },
    ],
    [
      'the line that lists a Flux Kustomization',
      { ...withFlux('near'), 'hub/m.yaml': flux('mirrors'), 'hub/kustomization.yaml': listing('apps.yaml', 'm.yaml') },
      { 'hub/kustomization.yaml': listing('apps.yaml') },
    ],
    [
      'the Application above an Application',
      { 'infra/m.yaml': to('mirrors', A), 'hub/apps.yaml': documents(to('infra', HUB), to('near', A)) },
      withArgo('near'),
    ],
    [
      'a line of resources',
      { 'mirrors/kustomization.yaml': listing('set.yaml', 'x.yaml'), 'mirrors/x.yaml': store('ConfigMap', 'x') },
      { 'mirrors/kustomization.yaml': listing('x.yaml') },
    ],
    [
      'a base',
      {
        ...built,
        'site/kustomization.yaml': listing('../mirrors', '../near'),
        'near/kustomization.yaml': listing('pod.yaml'),
      },
      { 'site/kustomization.yaml': listing('../near') },
    ],
  ])('uncovers what the mirror set covered: %s', async (_, before, change) => {
    const { gating, report } = await changed(before, change);
    expect(gating).toEqual(UNCOVERED);
    expect(report.notes.join()).toContain('no longer deploys');
  });

  test.each([
    [
      'the policy now lists it',
      withFlux('mirrors', 'near'),
      { ...withFlux('near'), ...policy({ targets: [{ manifests: 'mirrors/*' }] }) },
    ],
    [
      'the root is renamed',
      withArgo('mirrors', 'near'),
      { 'hub/apps.yaml': null, 'main/apps.yaml': withArgo('mirrors', 'near')['hub/apps.yaml'] },
    ],
    ['the whole cluster goes', withFlux('mirrors', 'near'), { 'hub/apps.yaml': null }],
    [
      'it was loose and only moves',
      withFlux('near'),
      { 'mirrors/set.yaml': null, 'boot/set.yaml': FOLDERS['mirrors/set.yaml'] },
    ],
    ['only its own kustomization goes', built, { 'mirrors/kustomization.yaml': null }],
  ])('passes when %s', async (_, before, change) => {
    expect(await changed(before, change)).toMatchObject({ exit: 0, gating: [] });
  });

  test('takes its variables away, if it is a ConfigMap', async () => {
    const postBuild = { substituteFrom: [{ kind: 'ConfigMap', name: 'site', optional: true }] };
    const hub = (...more) => ({
      'hub/apps.yaml': documents(fleet(), fluxKustomization('near', { path: './near', postBuild }), ...more),
    });
    const files = {
      'site/site.yaml': store('ConfigMap', 'site', { data: { REGISTRY: 'mirror.example.com' } }),
      'near/pod.yaml': pod('near', '${REGISTRY:=docker.io}/acme/near:1'),
    };
    expect((await changed({ ...files, ...hub(flux('site')) }, hub())).gating).toEqual([
      'unreplaced-registry docker.io/acme/near:1 near/pod.yaml:8',
    ]);
  });

  test('is not what a change does that adds a namesake', async () => {
    const copy = { 'boot/set.yaml': FOLDERS['mirrors/set.yaml'], 'boot/pod.yaml': pod('boot', 'quay.io/boot:1') };
    const { exit, report } = await changed(withFlux('mirrors', 'near'), copy);
    expect(exit).toBe(0);
    expect(report.notes.join()).not.toContain('no longer deploys');
  });

  test('leaves a note in later checks', async () => {
    const { exit, report } = await fleetRepo({ ...folders, ...withFlux('near') }).check();
    expect(exit).toBe(0);
    expect(report.notes.join()).toContain('No GitOps object deploys ImageTagMirrorSet/quay');
  });
});
