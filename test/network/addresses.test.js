import fc from 'fast-check';
import { expect, test } from 'vitest';
import { checkedUrl } from '../../src/net/url.ts';
import { sharesDomain } from '../../src/registry/authorize.ts';
import { untrustedRemote } from '../../src/sources/git-remote.ts';
import { redirect, sameRepository } from '../../src/sources/redirect.ts';
import { pickVersion } from '../../src/sources/versions.ts';

test.each([
  ['https://git.example.com/acme/app', 'git@git.example.com:acme/app.git', true],
  ['https://user:pass@Git.Example.com:443/Acme/app/', 'ssh://git@git.example.com:22/acme/app', true],
  ['https://git.example.com/acme/app', 'https://git.example.com/acme/app-two', false],
  ['https://git.example.com/acme/app', 'https://git.example.com:8443/acme/app', false],
  ['https://git.example.com/acme/app', 'https://git.example.com@other.example/acme/app', false],
])('%s and %s are the same repository: %s', (a, b, same) => expect(sameRepository(a, b)).toBe(same));

const sources = [
  { from: 'https://git.example.com', to: 'https://mirror.example.com/git/' },
  { from: 'https://git.example.com/acme/app.git', to: '.' },
  { from: 'oci://registry.example.com/charts', to: './vendor/' },
  { from: 'files.example.com', to: 'file:///srv/files' },
];

test.each([
  ['https://git.example.com/acme/Other.git', { url: 'https://mirror.example.com/git/acme/Other.git' }],
  ['git@git.example.com:acme/app', { folder: '.' }],
  ['oci://registry.example.com/charts/app', { folder: 'vendor/app' }],
  ['https://files.example.com/a/b.yaml', { folder: '/srv/files/a/b.yaml' }],
  ['oci://registry.example.com/charts-two/app', undefined],
  ['https://git.example.com.other.example/acme', undefined],
  ['https://git.example.com/%2E%2e/admin', undefined],
])('%s is redirected to %j', (url, to) => expect(redirect(url, { sources })).toEqual(to));

test('no URL leads out of the mirror or folder that it is redirected to', () => {
  const step = fc.constantFrom('a', '.', '..', '%2e', '/', '/', '\\', '%2f', '?', '#', '@', '\t', '\n', ' ');
  const property = fc.property(fc.array(step, { maxLength: 8 }), (steps) => {
    const folder = redirect(`https://files.example.com/${steps.join('')}`, { sources })?.folder ?? '/srv/files';
    const url = redirect(`https://git.example.com/${steps.join('')}`, { sources })?.url ?? sources[0].to;
    expect(folder).toMatch(/^\/srv\/files($|\/)/);
    expect(new URL(url).href).toMatch(/^https:\/\/mirror\.example\.com\/git($|[/?#])/);
  });
  fc.assert(property, { seed: 1, numRuns: 5000 });
});

test.each([
  'http://example.com',
  'http://localhost.example.com',
  'http://127.0.0.1.example.com',
  'file:///a',
  's3://a/b',
  'a',
])('%s is never opened', (url) => expect(() => checkedUrl(url)).toThrow(/plain HTTP|not followed|not a URL/));

test.each([
  '/srv/repo',
  '../repo',
  'file:///srv/repo',
  'ext::sh',
  'git://example.com/a',
  '--upload-pack=a',
  'ssh://-oX/a',
  '-a@b:c',
])('%s is never given to git', (url) => expect(() => untrustedRemote(url)).toThrow(/not followed|not a URL/));

test.each([
  ['registry-1.docker.io', 'auth.docker.io', true],
  ['registry.gitlab.com', 'gitlab.com', true],
  ['quay.io', 'auth.quay.io', true],
  ['quay.io', 'other.io', false],
  ['registry.example.com', 'notexample.com', false],
  ['127.0.0.1', '126.0.0.1', false],
])('the login for %s may go to %s: %s', (registry, realm, may) => expect(sharesDomain(registry, realm)).toBe(may));

test.each([
  [undefined, '2.0.0'],
  ['1.2.0', 'v1.2.0'],
  ['1.2', '1.2.5+b'],
  ['~1.2', '1.2.5+b'],
  ['1.2.5+a', '1.2.5+a'],
  ['1.2.5+c', undefined],
  ['>= 1.0, < 2', '1.10.0'],
  ['^1.0.0, != 1.10.0', '1.2.5+b'],
  ['>=1.0.0-0', '3.0.0-rc.1'],
  ['1.0 - 1.3', '1.2.5+b'],
  ['0.9.x || 9.x', '0.9'],
  ['stable', 'stable'],
  ['edge', undefined],
])('the version %s resolves to %s', (wanted, picked) => {
  const available = ['0.9', 'v1.2.0', '1.2.5+a', '1.2.5+b', '1.10.0', '2.0.0', '3.0.0-rc.1', 'stable'];
  expect(pickVersion(available, wanted)).toBe(picked);
});
