import fs from 'node:fs';
import { expect, test } from 'vitest';
import { chart, pod } from '../support/fixtures.js';
import { makeRepo } from '../support/repo.js';
import { chartRepository, packChart, serve } from '../support/servers.js';
import { dependingOn, findingOf, MIRROR, MIRRORED, policy, release } from './support.js';

const local = (name, more) => ({ name, repository: `file://../${name}`, ...more });
const image = (name, tag = '1.0.0') => `quay.io/acme/${name}:${tag}`;
const versioned = (name) =>
  chart(name, { 'templates/pod.yaml': pod(name, `quay.io/acme/${name}:{{ .Chart.Version }}`) });
const emptyServer = () => serve((_, response) => response.writeHead(404).end());

test('local dependencies are rendered at every depth, and the tree is left as it was', async () => {
  const repo = makeRepo({
    ...chart('charts/app', dependingOn('app', local('db'))),
    ...chart('charts/db', dependingOn('db', local('agent', { version: '>=1.0, <2' }))),
    ...chart('charts/agent'),
  });
  const { images, report } = await repo.check();
  expect(images).toEqual([image('agent'), image('app'), image('db')]);
  expect(report.targets).toHaveLength(1);
  expect(repo.git('status', '--porcelain', '--ignored')).toBe('');

  repo.write({ 'charts/agent/templates/pod.yaml': pod('agent', 'quay.io/') });
  expect((await repo.check(['--base', 'main'])).gating).toEqual([
    'invalid-image quay.io/ charts/agent/templates/pod.yaml:8',
  ]);
});

test('requirements.yaml counts as Chart.yaml does', async () => {
  const files = {
    'Chart.yaml': 'apiVersion: v1\nname: app\nversion: 1.0.0\n',
    'requirements.yaml': 'dependencies: [{name: db, version: 1.0.0, repository: file://../db}]\n',
  };
  expect((await makeRepo({ ...chart('charts/app', files), ...chart('charts/db') }).check()).images).toEqual([
    image('app'),
    image('db'),
  ]);
});

test("a parent's .helmignore hides nothing of a dependency's", async () => {
  const repo = makeRepo({
    ...chart('charts/app', {
      ...dependingOn('app', local('db')),
      '.helmignore': 'tests/\n',
      'templates/tests/t.yaml': pod('t', 'hidden'),
    }),
    ...chart('charts/db', {
      '.helmignore': '*.bak\n',
      'templates/a.bak': pod('a', 'hidden'),
      'templates/tests/t.yaml': pod('t', 'shown'),
    }),
  });
  expect((await repo.check()).images).toEqual([image('app'), image('db'), 'shown']);
});

test('a remote dependency is fetched at the version in Chart.lock', async () => {
  const server = await chartRepository();
  await server.add(versioned('db'), '1.1.0');
  await server.add(versioned('db'), '1.2.0');
  const repo = makeRepo(
    chart('charts/app', dependingOn('app', { name: 'db', version: '^1.0.0', repository: server.url })),
  );
  const newest = await repo.check();
  expect(newest.images).toContain(image('db', '1.2.0'));
  expect(newest.report.targets[0].charts).toEqual([{ name: 'db', version: '1.2.0' }]);

  repo.write({ 'charts/app/Chart.lock': `dependencies: [{name: db, version: 1.1.0, repository: "${server.url}"}]\n` });
  expect((await repo.check()).images).toContain(image('db', '1.1.0'));
});

test('a vendored archive wins while it satisfies the dependency', async () => {
  const server = await chartRepository();
  await server.add(versioned('db'), '2.0.0');
  const asking = (version) => dependingOn('app', { name: 'db', version, repository: server.url });
  const archive = fs.readFileSync(await packChart(versioned('db')));
  const repo = makeRepo(chart('charts/app', { ...asking('1.x'), 'charts/db-1.0.0.tgz': archive }));
  expect((await repo.check()).images).toEqual([image('app'), image('db')]);
  expect(server.requests).toEqual([]);

  repo.write({ 'charts/app/Chart.yaml': asking('2.0.0')['Chart.yaml'] });
  expect((await repo.check()).images).toEqual([image('app'), image('db', '2.0.0')]);
});

test('a dependency that cannot be fetched matters only when it is switched on', async () => {
  const db = {
    name: 'db',
    alias: 'store',
    version: '~2.1',
    repository: (await emptyServer()).url,
    condition: 'store.enabled',
  };
  const values = (enabled) => `${MIRRORED}store:\n  enabled: ${enabled}\n  image: {registry: ${MIRROR}}\n`;
  const repo = release(dependingOn('app', db), values(false));
  expect(await repo.check()).toMatchObject({ exit: 0, gating: [] });

  repo.write({ 'prod.yaml': values(true) });
  const result = await repo.check();
  expect(result.gating).toEqual(['render-failed charts/app/Chart.yaml:5']);
  expect(findingOf(result, 'render-failed').message).toContain('dependency db ~2.1');
});

test('a missing dependency of a subchart is not silent', async () => {
  const repo = makeRepo({
    ...chart('charts/app', dependingOn('app', { name: 'db' })),
    ...chart('charts/app/charts/db', dependingOn('db', { name: 'agent' })),
  });
  expect((await repo.check()).gating).toEqual(['render-failed charts/app/charts/db/Chart.yaml:5']);
});

test.each([
  ['outside the repository', { name: 'db', repository: 'file://../../../db' }, 'outside the repository'],
  ['at another version', local('db', { version: '2.0.0' }), 'holds db 1.0.0'],
  ['that leads back', local('app'), 'depend on each other'],
])('a local dependency %s fails with the reason', async (_, dependency, reason) => {
  const repo = makeRepo({ ...policy(), ...chart('charts/app', dependingOn('app', dependency)), ...chart('charts/db') });
  expect(findingOf(await repo.check(), 'render-failed').message).toContain(reason);
});

test('a vendored archive that is none fails with its name', async () => {
  const result = await release({ 'charts/db-1.0.0.tgz': 'not gzip' }, MIRRORED).check();
  expect(findingOf(result, 'render-failed').message).toContain('charts/app/charts/db-1.0.0.tgz cannot be read');
});
