import path from 'node:path';
import { describe, expect, test } from 'vitest';
import { pod } from '../support/fixtures.js';
import { makeRepo } from '../support/repo.js';
import { gitServer, registry } from '../support/servers.js';
import {
  application,
  documents,
  FLEET,
  fleet,
  fleetRepo,
  fluxInstance,
  fluxKustomization,
  messagesOf,
  policy,
  source,
} from './objects.js';

const OTHER = 'https://git.example.com/acme/other';
const web = (tag) => ({ 'apps/web.yaml': pod('web', `mirror.example.com/web:${tag}`) });
const flux = (spec) => ({ 'cluster/apps.yaml': documents(fleet(spec), fluxKustomization('apps', { path: './apps' })) });
const argo = ({ url = FLEET, targetRevision }) => ({
  'cluster/apps.yaml': application('apps', { repoURL: url, path: 'apps', targetRevision }),
});
const deployed = ({ report }) =>
  report.images.filter(({ target }) => /^(Kustomization|Application)\//.test(target)).map(({ image }) => image);

describe.each([
  ['Flux', flux],
  ['Argo CD', argo],
])('%s', (_, cluster) => {
  test('a remote of the clone is this repository, however its URL is spelled', async () => {
    const result = await fleetRepo({
      ...cluster({ url: 'ssh://git@git.example.com/acme/fleet.git' }),
      ...web(1),
    }).check();
    expect(deployed(result)).toEqual(['mirror.example.com/web:1']);
  });

  test('another repository is reported, though the path exists here, until sources says otherwise', async () => {
    const repo = fleetRepo({ ...cluster({ url: 'https://bot:hunter2@git.example.com/acme/other' }), ...web(1) });
    const result = await repo.check();
    expect(messagesOf(result, 'render-failed')).toEqual([
      expect.stringMatching(/acme\/other, which is not one of.*"sources".*"exceptions"/),
    ]);
    expect(result.stdout).not.toContain('hunter2');
    repo.write(policy({ sources: [{ from: OTHER, to: '.' }] }));
    expect(deployed(await repo.check())).toEqual(['mirror.example.com/web:1']);
  });

  test('in a clone with no remote, the path decides', async () => {
    const repo = fleetRepo({ ...cluster({ url: OTHER }), ...web(1) }, { remote: null });
    expect(deployed(await repo.check())).toEqual(['mirror.example.com/web:1']);
    repo.write({ apps: null });
    expect(messagesOf(await repo.check(), 'render-failed')).toEqual([expect.stringContaining('no remote and no apps')]);
  });

  test('sources can lead to a git server, and a finding there lands on the object', async () => {
    const other = makeRepo({ 'apps/web.yaml': pod('web', 'quay.io/web:1') });
    const server = await gitServer(other.home);
    const sources = [{ from: OTHER, to: `${server.url}/${path.basename(other.dir)}` }];
    const result = await fleetRepo({
      ...cluster({ url: OTHER, ref: { branch: 'main' } }),
      ...policy({ sources }),
    }).check();
    expect(result.gating).toEqual([expect.stringMatching(/^unreplaced-registry quay.io\/web:1 cluster\/apps.yaml/)]);
  });
});

test.each([
  ['a Flux tag', () => flux({ ref: { tag: 'stable' } }), 1],
  ['a Flux range', () => flux({ ref: { semver: '1.x' } }), 1],
  ['a Flux commit', (commit) => flux({ ref: { branch: 'main', commit } }), 1],
  ['a Flux reference name', () => flux({ ref: { name: 'refs/tags/stable' } }), 1],
  ['a Flux branch', () => flux({ ref: { branch: 'main' } }), 2],
  ['an Argo CD tag', () => argo({ targetRevision: 'stable' }), 1],
  ['an Argo CD range', () => argo({ targetRevision: '1.*' }), 1],
  ['an Argo CD commit', (commit) => argo({ targetRevision: commit.slice(0, 10) }), 1],
  ['an Argo CD branch', () => argo({ targetRevision: 'main' }), 2],
])('%s deploys the right revision', async (_, cluster, tag) => {
  const repo = fleetRepo(web(1), { remote: null });
  const commit = repo.git('rev-parse', 'HEAD');
  for (const name of ['stable', 'v1.0.0']) repo.git('tag', name);
  repo.write({ ...web(2), ...cluster(commit) });
  expect(deployed(await repo.check())).toEqual([`mirror.example.com/web:${tag}`]);
});

test('the source that bootstrapping creates need not be in the repository', async () => {
  const sourceRef = { kind: 'GitRepository', name: 'flux-system' };
  const result = await fleetRepo({
    'cluster/apps.yaml': fluxKustomization('apps', { path: './apps', sourceRef }),
    ...web(1),
  }).check();
  expect(deployed(result)).toEqual(['mirror.example.com/web:1']);
});

test('a FluxInstance stands for the source that it creates', async () => {
  const instance = (url) => ({
    'cluster/flux.yaml': fluxInstance('flux', {
      sync: { kind: 'GitRepository', name: 'fleet', url, ref: 'refs/heads/main' },
    }),
  });
  const repo = fleetRepo({
    ...instance(FLEET),
    'cluster/apps.yaml': fluxKustomization('apps', { path: './apps' }),
    ...web(1),
  });
  expect(deployed(await repo.check())).toEqual(['mirror.example.com/web:1']);
  repo.write(instance(OTHER));
  expect(messagesOf(await repo.check(), 'render-failed')).toEqual([expect.stringContaining(OTHER)]);
});

describe('an OCI artifact of manifests', () => {
  const url = 'oci://registry.example.com/fleet';
  const cluster = {
    'cluster/apps.yaml': documents(
      source('OCIRepository', 'fleet', { url, ref: { tag: 'v1' } }),
      fluxKustomization('apps', { path: './apps', sourceRef: { kind: 'OCIRepository', name: 'fleet' } }),
    ),
  };

  test('is the folder that it is made from, when sources says so', async () => {
    const repo = fleetRepo({ ...cluster, 'deploy/apps/web.yaml': pod('web', 'quay.io/web:1') });
    expect(messagesOf(await repo.check(['--offline']), 'render-failed')).toEqual([
      expect.stringContaining('"sources"'),
    ]);
    repo.write(policy({ sources: [{ from: url, to: './deploy' }] }));
    expect((await repo.check()).gating).toEqual(['unreplaced-registry quay.io/web:1 deploy/apps/web.yaml:8']);
  });

  test('is fetched otherwise', async () => {
    const server = await registry();
    await server.addImage('fleet:v1', web(1));
    const moved = cluster['cluster/apps.yaml'].replace(url, `oci://${server.host}/fleet`);
    expect(deployed(await fleetRepo({ 'cluster/apps.yaml': moved }).check())).toEqual(['mirror.example.com/web:1']);
  });
});

test('a Bucket is unknown until sources names its folder', async () => {
  const repo = fleetRepo({
    'cluster/apps.yaml': documents(
      source('Bucket', 'fleet', { endpoint: 's3.example.com', bucketName: 'fleet' }),
      fluxKustomization('apps', { path: './apps', sourceRef: { kind: 'Bucket', name: 'fleet' } }),
    ),
    ...web(1),
  });
  expect(messagesOf(await repo.check(), 'render-failed')).toEqual([expect.stringContaining('not in git')]);
  repo.write(policy({ sources: [{ from: 's3.example.com/fleet', to: '.' }] }));
  expect(deployed(await repo.check())).toEqual(['mirror.example.com/web:1']);
});

test('a side branch is read from git when the working tree lacks its path', async () => {
  const repo = fleetRepo(web(1));
  repo.git('branch', 'tenant');
  repo.commit({ apps: null, ...flux({ ref: { branch: 'tenant' } }) });
  expect(deployed(await repo.check(['--offline']))).toEqual(['mirror.example.com/web:1']);
});
