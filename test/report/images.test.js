import { expect, test } from 'vitest';
import { formatImages } from '../../src/report/images.ts';
import { pod } from '../support/fixtures.js';
import { makeRepo } from '../support/repo.js';
import { registry, tool } from '../support/servers.js';
import { image, report } from './sample.js';

const MOVED = image('mirror.example.com/a:1', { original: 'quay.io/a:1' });
const WAITING = image('quay.io/b:1', { destination: 'mirror.example.com/b:1' });
const pairs = (images, verified = false) => formatImages(report({ images, verified }), 'mirror');

test('the list has each name once, in order', () => {
  expect(formatImages(report({ images: [WAITING, MOVED, WAITING] }), 'list')).toBe(
    'mirror.example.com/a:1\nquay.io/b:1\n',
  );
});

test('mirror pairs cover what was moved and what is yet to be', () => {
  expect(pairs([WAITING, MOVED, MOVED])).toBe(
    'quay.io/a:1 mirror.example.com/a:1\nquay.io/b:1 mirror.example.com/b:1\n',
  );
});

test('a pair copies the version that is pulled, not the default', () => {
  expect(pairs([image('mirror.example.com/a:2', { original: 'quay.io/a:1' })])).toBe(
    'quay.io/a:2 mirror.example.com/a:2\n',
  );
});

test.each([
  ['that is untouched', image('quay.io/a:1')],
  ['that is swapped within its registry', image('quay.io/enterprise/a:1', { original: 'quay.io/community/a:1' })],
  ['that is only spelled out', image('docker.io/library/redis:7', { original: 'redis:7' })],
  ['that is invalid', image('mirror.example.com/', { original: 'k8s.gcr.io/' })],
  ['with a placeholder', image('quay.io/a:${TAG}', { destination: 'mirror.example.com/a:${TAG}' })],
  ['whose registry was a variable', image('mirror.example.com/a:1', { original: '${REGISTRY}/a:1' })],
])('an image %s has no pair', (_, reported) => expect(pairs([reported])).toBe(''));

test('after verifying, only what is missing is listed', () => {
  expect(pairs([MOVED, { ...WAITING, missing: true }], true)).toBe('quay.io/b:1 mirror.example.com/b:1\n');
});

test('crane copies the pairs, after which none is missing', async () => {
  const [upstream, mirror] = await Promise.all([registry(), registry()]);
  await upstream.addImage('acme/app:1');
  const digest = await upstream.addImage('acme/pinned:1');
  const repo = makeRepo({
    '.imagegate.yml': `allow: ['${mirror.host}']\noverrides: [{ from: '${upstream.host}', to: '${mirror.host}/up' }]\n`,
    'pod.yaml': pod('app', `${upstream.host}/acme/app:1`, `${upstream.host}/acme/pinned:1@${digest}`),
  });
  const missing = async () => (await repo.run(['images', '--format', 'mirror', '--verify'])).stdout.match(/.+/g) ?? [];

  const listed = await missing();
  expect(listed).toHaveLength(2);
  for (const pair of listed) await tool('crane', ['copy', ...pair.split(' ')]);
  expect(await missing()).toEqual([]);
  expect((await repo.check(['--verify'])).exit).toBe(0);
});
