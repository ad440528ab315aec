import { describe, expect, test } from 'vitest';
import { pod } from '../support/fixtures.js';
import { makeRepo } from '../support/repo.js';
import { manifest } from './support.js';

const lines = (values) =>
  Object.entries(values)
    .map(([key, value]) => `${key}: ${value}\n`)
    .join('');

/** Installs a chart that runs one Pod for each of `defaults`. The value `all` beats each one's own. */
function release(defaults, values, policy = 'targets: [TARGET]') {
  const pods = Object.keys(defaults).map((name) =>
    pod(name, `{{ (.Values.all).image | default .Values.${name}.image }}`),
  );
  const images = (names) =>
    lines(Object.fromEntries(Object.entries(names).map(([name, image]) => [name, `{ image: ${image} }`])));
  return makeRepo({
    '.imagegate.yml': policy.replace('TARGET', '{ chart: chart, values: [prod.yaml] }'),
    'chart/Chart.yaml': 'apiVersion: v2\nname: app\nversion: 1.0.0\n',
    'chart/values.yaml': images(defaults),
    'chart/templates/pods.yaml': pods.join('---\n'),
    'prod.yaml': images(values),
  }).check();
}

describe('with no allow list', () => {
  const three = { a: 'quay.io/a:1', b: 'quay.io/b:1', c: 'quay.io/c:1' };
  const two = { a: 'm.io/a:1', b: 'm.io/b:1' };

  test.each([
    ['most moved', three, two, ['unreplaced-registry quay.io/c:1 chart/values.yaml:3']],
    ['half moved', { ...three, d: 'quay.io/d:1' }, two, []],
    ['only tags changed', three, { a: 'quay.io/a:2', b: 'quay.io/b:2' }, []],
    ['the rest is on another registry', { ...three, c: 'ghcr.io/c:1' }, two, []],
    ['the rest is invalid', { ...three, c: 'quay.io/C:1' }, two, ['invalid-image quay.io/C:1 chart/values.yaml:3']],
  ])('%s', async (_name, defaults, values, gating) => {
    expect((await release(defaults, values)).gating).toEqual(gating);
  });

  test.each(['allow: [m.io, quay.io]', 'overrides: [{ from: quay.io, to: m.io }]'])('%s settles it', async (text) => {
    expect((await release(three, two, `targets: [TARGET]\n${text}`)).gating).toEqual([]);
  });
});

describe('incomplete-override', () => {
  const shared = { a: 'quay.io/acme/all:1', b: 'quay.io/acme/all:1' };
  const VARIANT = 'allow: [quay.io, m.io]\nvariants: { fips: { targets: [TARGET] } }';

  test.each([
    [{ a: 'quay.io/acme/fips:1' }, ['incomplete-override quay.io/acme/all:1 chart/values.yaml:2']],
    [{ a: 'm.io/acme/fips:1', b: 'm.io/acme/all:1' }, ['incomplete-override m.io/acme/all:1 prod.yaml:2']],
    [{ a: 'quay.io/acme/a:1', b: 'quay.io/acme/b:1' }, []],
    [{ a: 'quay.io/acme/all:2' }, []],
  ])('%j gives %j', async (values, gating) => {
    expect((await release(shared, values, VARIANT)).gating).toEqual(gating);
  });

  test('fix leaves the base to the other variants, and explain shows the patch', async () => {
    const repo = makeRepo({
      '.imagegate.yml': 'variants: { a: { targets: [{ kustomize: a }] }, b: { targets: [{ kustomize: b }] } }',
      'base/kustomization.yaml': 'resources: [pod.yaml]\n',
      'base/pod.yaml': pod('app', shared.a, shared.b),
      'a/kustomization.yaml': 'resources: [../base]\n',
      'b/kustomization.yaml': 'resources: [../base]\npatches: [{ path: patch.yaml }]\n',
      'b/patch.yaml': pod('app', 'quay.io/acme/fips:1'),
    });
    const { gating, report } = await repo.check();
    expect(gating).toEqual(['incomplete-override quay.io/acme/all:1 base/pod.yaml:10']);
    expect(report.findings[0].fix.description).toContain('b/patch.yaml');
    await repo.run(['fix']);
    expect(repo.read('base/pod.yaml')).toBe(pod('app', shared.a, shared.b));
    expect((await repo.run(['explain', 'fips'])).stdout).toContain('rendered  quay.io/acme/fips:1 (b/patch.yaml:8)');
  });

  test('holds only in a variant', async () => {
    expect((await release(shared, { a: 'quay.io/acme/fips:1' })).gating).toEqual([]);
  });
});

describe('image-collision', () => {
  const ALL = { all: 'm.io/one:1' };

  test('one value gives two programs one image', async () => {
    const { gating } = await release({ a: 'quay.io/a:1', b: 'quay.io/b:1' }, ALL);
    expect(gating).toEqual(['image-collision m.io/one:1 prod.yaml:1']);
  });

  test('two values may', async () => {
    expect((await release({ a: 'quay.io/a:1', b: 'quay.io/b:1' }, { a: ALL.all, b: ALL.all })).gating).toEqual([]);
  });

  test('two versions or two copies of one program do not collide', async () => {
    expect((await release({ a: 'quay.io/a:1', b: 'quay.io/a:2', c: 'ghcr.io/a:1' }, ALL)).gating).toEqual([]);
  });
});

describe('explain', () => {
  const repo = () =>
    makeRepo({
      '.imagegate.yml': 'allow: [mirror.example.com]\noverrides:\n  - { from: m.io, to: mirror.example.com }\n',
      'pod.yaml': pod('app', 'redis:7'),
      'k.yaml': manifest('operator.knative.dev/v1beta1', 'KnativeServing', 'k', {
        version: '1.22.0',
        registry: { default: 'm.io/${NAME}:1', override: { activator: 'm.io/act:2' } },
      }),
    });

  test('shows each step with its line, and the entries that lost', async () => {
    const { stdout } = await repo().run(['explain', 'mirror.example.com/act:2']);
    expect(stdout.replace(/@sha256:\w+/, '')).toMatchInlineSnapshot(`
      "KnativeServing/k, container activator of Deployment activator (target .)
        bundled   gcr.io/knative-releases/knative.dev/serving/cmd/activator
                  supplied by the operator for k.yaml:9
        override  knative: spec.registry.override.activator = m.io/act:2 (k.yaml:10)
                  gives m.io/act:2
        lost      knative: spec.registry.default = m.io/\${NAME}:1 (k.yaml:8)
                  would give m.io/activator:1
        override  policy: m.io = mirror.example.com (.imagegate.yml:3)
                  gives mirror.example.com/act:2
        pulled    mirror.example.com/act:2
        passed    no rule objects to it
      "
    `);
  });

  test('finds an image by any spelling, and gives the verdict', async () => {
    const { stdout } = await repo().run(['explain', 'docker.io/library/redis']);
    expect(stdout).toMatch(
      /written +redis:7 \(pod\.yaml:8\)\n +pulled +redis:7\n +error +unreplaced-registry \(pod\.yaml:8\)/,
    );
  });

  test('gives no verdict on an image that nothing deploys', async () => {
    expect((await repo().run(['explain', 'nginx'])).exit).toBe(2);
  });
});
