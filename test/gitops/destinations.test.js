import { expect, test } from 'vitest';
import { pod } from '../support/fixtures.js';
import {
  applicationSet,
  applicationWith,
  documents,
  FLEET,
  fleet,
  fleetRepo,
  fluxKustomization,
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
