import fs from 'node:fs';
import path from 'node:path';
import { describe, expect, test } from 'vitest';
import { matchesPrefix, rewriteByPrefix } from '../src/policy/match.ts';
import { chart, MIRROR_POLICY, pod } from './support/fixtures.js';
import { makeRepo } from './support/repo.js';

const BASE = ['--base', 'HEAD~1'];
const ALLOW = MIRROR_POLICY['.imagegate.yml'];
const policy = (text) => ({ '.imagegate.yml': text });
const inDays = (days) => new Date(Date.now() + days * 86_400_000).toISOString().slice(0, 10);

test.each([
  ['redis', 'docker.io', true],
  ['redis:7', 'docker.io/library', true],
  ['redis:7', 'docker.io/redis', true],
  ['index.docker.io/library/redis', 'redis', true],
  ['redis:7', 'redis:7', true],
  ['redis:8', 'redis:7', false],
  ['Mirror.Example.com/a', 'mirror.example.com/', true],
  ['mirror.example.com.evil.io/a', 'mirror.example.com', false],
  ['mirror.example.com:5000/a', 'mirror.example.com', false],
  ['ghcr.io/acme-evil/a', 'ghcr.io/acme', false],
  ['ghcr.io/acme/a:RC1', 'ghcr.io/Acme', true],
  ['ghcr.io/acme/a:rc1', 'ghcr.io/Acme/a:RC1', false],
  ['1.dkr.ecr.eu.amazonaws.com/a/b', '*.dkr.ecr.*.amazonaws.com', true],
  ['evil.io/x.example.com/a', '*.example.com', false],
  ['ghcr.io/acme/team-a/app:1', 'ghcr.io/acme/team-*', true],
  ['[::1]:5000/a', '[::1]:5000', true],
])('%s under %s is %s', (image, prefix, matches) => expect(matchesPrefix(image, prefix)).toBe(matches));

test('a prefix is rewritten by whole segments of the normalised name', () => {
  expect(rewriteByPrefix('redis:7', 'docker.io', 'm.io/hub/')).toBe('m.io/hub/library/redis:7');
  expect(rewriteByPrefix('quay.io/ab/c', 'quay.io/a', 'm.io')).toBeUndefined();
});

test.each([
  ['allow: quay.io\n', ':1: allow must be a list, not "quay.io"'],
  ['allow:\n', ':1: allow must be a list, not empty'],
  ['allow:\n  - https://quay.io\n', ':2: allow[0] is wrong: write a host'],
  ['allow: []\nallow: []\n', ':2: duplicated mapping key'],
  ['allow: []\n---\ndeny: []\n', ':2: a policy is one YAML document'],
  ['allow:\n  - *.example.com\n', ':2: a value starts with *, but no anchor has that name; quote it'],
  ['targets:\n  - chart: a\n    value: [b]\n', ':3: unknown key "value" in targets[0]. Did you mean "values"?'],
  ['targets:\n  - helm: a\n', ':2: targets[0] is wrong: it needs one of chart, kustomize'],
  ['rules:\n  mutable-tags: error\n', ':2: unknown key "mutable-tags" in rules. Did you mean "mutable-tag"?'],
  ['exceptions:\n  - image: a\n', ':2: exceptions[0] needs the key "reason"'],
  ['exceptions:\n  - {image: a, reason: b, until: soon}\n', ':2: exceptions[0].until is wrong: write the date as'],
  ['- quay.io\n', ':1: the policy must be a mapping'],
])('the wrong policy %j gives no verdict', async (text, message) => {
  const { exit, stderr } = await makeRepo({ ...policy(text), 'a.yaml': pod('a', 'redis:7') }).check();
  expect(stderr).toContain(`.imagegate.yml${message}`);
  expect(exit).toBe(2);
});

test('a version in the policy is kept as written, and an emptied section is absent', async () => {
  const repo = makeRepo({
    ...policy('variables: {TAG: 1.20}\nexceptions:\n# - none\n'),
    'a.yaml': pod('a', 'redis:${TAG}'),
  });
  expect((await repo.check()).images).toEqual(['redis:1.20']);
});

test('--allow adds to the policy, and --config replaces it', async () => {
  const repo = makeRepo({ ...MIRROR_POLICY, 'a.yaml': pod('a', 'quay.io/a:1', 'mirror.example.com/b:1') });
  expect((await repo.check(['--allow', 'quay.io'])).gating).toEqual([]);
  fs.writeFileSync(path.join(repo.home, 'other.yml'), 'allow: [quay.io]\n');
  expect((await repo.check(['--config', '../other.yml'])).gating).toEqual([
    'unreplaced-registry mirror.example.com/b:1 a.yaml:10',
  ]);
  expect(await repo.check(['--config', 'absent.yml'])).toMatchObject({
    exit: 2,
    stderr: expect.stringContaining('absent.yml'),
  });
});

test('a full check lists the exceptions that need attention', async () => {
  const exceptions = [
    `{image: quay.io/a, reason: used, until: ${inDays(400)}}`,
    `{path: b.yaml, reason: ends soon, until: ${inDays(0)}}`,
    `{image: quay.io/c, reason: over, until: ${inDays(-1)}}`,
    '{rule: invalid-image, reason: idle}',
  ];
  const files = Object.fromEntries(['a', 'b', 'c'].map((name) => [`${name}.yaml`, pod(name, `quay.io/${name}:1`)]));
  const { report, gating } = await makeRepo({
    ...policy(`${ALLOW}exceptions:\n- ${exceptions.join('\n- ')}\n`),
    ...files,
  }).check();
  expect(gating).toEqual(['unreplaced-registry quay.io/c:1 c.yaml:8']);
  expect(report.exceptions.map(({ state, line }) => `${state} ${line}`)).toEqual([
    'expiring 4',
    'expired 5',
    'unused 6',
  ]);
});

describe('a change cannot approve itself', () => {
  const widget = 'apiVersion: acme.io/v1\nkind: Widget\nmetadata: {name: w}\nspec:\n  image: quay.io/new:1\n';
  test.each([
    ['allow', 'allow: [mirror.example.com, quay.io]\n'],
    ['no allow', 'deny: []\n'],
    ['overrides', `${ALLOW}overrides: [{from: quay.io, to: mirror.example.com}]\n`],
    ['exclude', `${ALLOW}exclude: [new]\n`],
    ['exceptions', `${ALLOW}exceptions: [{image: quay.io, reason: trust me}]\n`],
    ['rules', `${ALLOW}rules: {unreplaced-registry: notice}\n`],
    ['imageFields', `${ALLOW}imageFields: [{kind: Widget, path: spec.image, image: false}]\n`],
    ['variants', `${ALLOW}variants: {lax: {allow: [quay.io], targets: [{manifests: new}]}}\n`],
    ['deleting the policy', null],
  ])('by %s', async (_, text) => {
    const repo = makeRepo({ ...MIRROR_POLICY, 'old/a.yaml': pod('a', 'mirror.example.com/a:1') });
    repo.commit({ ...policy(text), 'new/w.yaml': widget });
    const { gating, report } = await repo.check(BASE);
    expect(gating).toEqual(['unreplaced-registry quay.io/new:1 new/w.yaml:5']);
    expect(report.notes.join()).toContain('counts once merged');

    const approved = await repo.check([...BASE, '--policy-from', 'head']);
    expect(approved.gating).toEqual([]);
    expect(approved.report.notes.join()).toContain('--policy-from head');
  });

  test('by dropping a values file from the targets while editing it', async () => {
    const repo = makeRepo({
      ...chart('app', { 'values.yaml': 'image: {registry: mirror.example.com, repository: app, tag: v1}\n' }),
      'prod.yaml': 'image: {tag: v2}\n',
      ...policy(`${ALLOW}targets: [{chart: app, values: [prod.yaml]}]\n`),
    });
    repo.commit({ ...policy(ALLOW), 'prod.yaml': 'image: {registry: quay.io}\n' });
    expect((await repo.check(BASE)).gating).toEqual(['unreplaced-registry quay.io/app:v1 prod.yaml:1']);
  });

  test('by adding a policy to the folder in which the check starts', async () => {
    const repo = makeRepo({ ...policy(ALLOW), 'team/a.yaml': pod('a', 'mirror.example.com/a') });
    repo.commit({
      'team/.imagegate.yml': 'allow: [docker.io]\n',
      'team/a.yaml': pod('a', 'redis'),
      'b.yaml': pod('b', 'mongo'),
    });
    expect((await repo.check(BASE, { cwd: path.join(repo.dir, 'team') })).gating).toEqual([
      'unreplaced-registry mongo b.yaml:8',
      'unreplaced-registry redis team/a.yaml:8',
    ]);
  });

  test('by taking a target out of its variant', async () => {
    const lax = 'allow: [mirror.example.com, quay.io]\n';
    const repo = makeRepo({
      ...policy(`${lax}variants: {strict: {allow: [mirror.example.com], targets: [{manifests: k8s}]}}\n`),
      'k8s/a.yaml': pod('a', 'mirror.example.com/a:1'),
    });
    repo.commit({ ...policy(lax), 'k8s/a.yaml': pod('a', 'quay.io/a:1') });
    expect((await repo.check(BASE)).gating).toEqual(['unreplaced-registry quay.io/a:1 k8s/a.yaml:8']);
  });

  test('by adding a first policy that switches a rule off', async () => {
    const repo = makeRepo({ 'a.yaml': pod('a', 'redis:7') });
    repo.commit({ ...policy('rules: {invalid-image: off}\n'), 'a.yaml': pod('a', 'k8s.gcr.io/') });
    expect((await repo.check(BASE)).gating).toEqual(['invalid-image k8s.gcr.io/ a.yaml:8']);
  });
});

test('what a change tightens, and the targets that it adds, count at once', async () => {
  const repo = makeRepo({
    ...policy('allow: [mirror.example.com, quay.io]\n'),
    'k8s/a.yaml': pod('a', 'mirror.example.com/a'),
    ...chart('app'),
    'prod.yaml': 'image:\n  registry: gcr.io\n',
  });
  repo.commit(
    policy(
      'allow: [mirror.example.com, quay.io]\nrules: {mutable-tag: error}\ntargets: [{chart: app, values: [prod.yaml]}]\n',
    ),
  );
  const { gating, report } = await repo.check(BASE);
  expect(gating).toEqual([
    'mutable-tag mirror.example.com/a k8s/a.yaml:8',
    'unreplaced-registry gcr.io/acme/app:1.0.0 prod.yaml:2',
  ]);
  expect(report.findings[0].cause).toMatchObject({ file: '.imagegate.yml' });
});

test('adopting a policy does not fail on old debt, and neither does repairing one', async () => {
  const repo = makeRepo({ 'a.yaml': pod('a', 'quay.io/a:1') });
  for (const earlier of [{}, policy('alow: []\n')]) {
    repo.commit(earlier);
    repo.commit(MIRROR_POLICY);
    const { exit, report } = await repo.check(BASE);
    expect([exit, report.findings.map(({ status }) => status)]).toEqual([0, ['existing']]);
  }
});

test.each(['\n', '\r\n', '\r'])('a policy whose lines end in %j is read whole', async (end) => {
  const repo = makeRepo({ ...policy(`# ours\n${ALLOW}`.replaceAll('\n', end)), 'a.yaml': pod('a', 'redis') });
  expect((await repo.check()).gating).toEqual(['unreplaced-registry redis a.yaml:8']);
});

test.each(['quay.io,', 'ｑuay.io'])('the prefix %s, which could never match, is refused', async (prefix) => {
  const { exit, stderr } = await makeRepo(policy(`deny:\n  - ${prefix}\n`)).check();
  expect([exit, stderr]).toEqual([2, expect.stringContaining('.imagegate.yml:2: deny[0] is wrong')]);
});
