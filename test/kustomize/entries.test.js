import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import {
  BASE,
  builtin,
  checked,
  component,
  deployment,
  layered,
  MIRROR,
  placeOf,
  policy,
  repoOf,
  resource,
  ROOT,
  workload,
  yaml,
} from './support.js';

const OPEN = policy({ allow: undefined });
const moved = (name, more) => ({ name, newName: `${MIRROR}/moved`, ...more });

async function ineffective(files) {
  const result = await checked({ ...OPEN, ...files });
  expect(result.of('render-failed')).toEqual([]);
  return { ...result, findings: result.of('ineffective-override') };
}

describe('dead entries', () => {
  test.each([
    ['matches nothing', 'postgres', 'nginx:1.27', /No image has that name; the names there are nginx/],
    ['is misspelt', 'ngnix', 'nginx:1.27', /The nearest is nginx/],
    ['is spelled out', 'docker.io/library/nginx', 'nginx:1.27', /compares names as written.* spelled nginx/],
    ['names another registry', 'ghcr.io/acme/app', 'quay.io/acme/app:1', /The nearest is quay.io\/acme\/app/],
    ['names another tag', 'nginx:1.25', 'nginx:1.27', /matches only that version/],
    ['names the container', 'web', 'nginx:1.27', /the name of a container.* which is nginx/],
    ['names only a prefix', 'quay.io', 'quay.io/acme/app:1', /No image has that name/],
    ['meets a placeholder in the tag', 'nginx', 'nginx:${TAG}', /cannot match nginx:\$\{TAG\}/],
  ])('one that %s', async (_, name, image, why) => {
    const { findings, at } = await ineffective(layered({ images: [moved(name)] }, {}, { web: image }));
    expect(findings).toMatchObject([{ severity: 'error', message: expect.stringMatching(why) }]);
    expect(placeOf(findings[0])).toBe(at(ROOT, '- name:'));
  });

  test.each([
    ['an ephemeral container', workload('web', { ephemeralContainers: [{ name: 'debug', image: 'quay.io/x:1' }] })],
    ['a custom field', resource('Prometheus', 'web', { spec: { image: 'quay.io/x:1' } }, 'monitoring.coreos.com/v1')],
    ['a ConfigMap', resource('ConfigMap', 'web', { data: { 'a.yaml': 'job:\n  image: quay.io/x:1\n' } })],
  ])('one for an image in %s', async (_, manifest) => {
    const { findings, at } = await ineffective({
      ...layered({ images: [moved('quay.io/x')] }),
      'base/web.yaml': manifest,
    });
    expect(findings).toMatchObject([{ message: expect.stringMatching(/changes only the image of containers/) }]);
    expect(findings[0].related.map(placeOf)).toEqual([at('base/web.yaml', 'quay.io/x')]);
  });

  test('one of a Component counts only when no parent has a use for it', async () => {
    const { findings, at } = await ineffective({
      ...layered({ components: ['../part'] }),
      'cache/kustomization.yaml': yaml({ resources: ['redis.yaml'], components: ['../part'] }),
      'cache/redis.yaml': deployment('redis', { redis: 'redis:7' }),
      'part/kustomization.yaml': component({ images: [moved('nginx'), moved('redis'), moved('postgres')] }),
    });
    expect(findings.map(placeOf)).toEqual([at('part/kustomization.yaml', 'postgres')]);
  });

  test("one of a base does not see its overlay's resources", async () => {
    const { findings, at } = await ineffective({
      ...layered({ resources: ['../base', 'redis.yaml'] }, { images: [moved('redis')] }),
      'prod/redis.yaml': deployment('redis', { redis: 'redis:7' }),
    });
    expect(findings.map(placeOf)).toEqual([at(BASE, '- name:')]);
  });

  test('one of a Component does not see what a later Component adds, and fix moves the image', async () => {
    const { findings, at, repo } = await ineffective({
      ...layered({ components: ['../mirror', '../side'] }),
      'mirror/kustomization.yaml': component({ images: [moved('redis'), { name: 'nginx', newTag: '2' }] }),
      'side/kustomization.yaml': component({ patches: [{ patch: deployment('web', { side: 'redis:7' }) }] }),
    });
    expect(findings.map(placeOf)).toEqual([at('mirror/kustomization.yaml', 'redis')]);
    await repo.run(['fix']);
    expect(await repo.check()).toMatchObject({ exit: 0, images: [`${MIRROR}/moved:7`, 'nginx:2'] });
  });

  test('one in a shared folder of transformers counts only when no overlay has a use for it', async () => {
    const transformer = (name) => builtin('ImageTagTransformer', { metadata: { name }, imageTag: moved(name) });
    const { findings, at } = await ineffective({
      ...layered({ transformers: ['../mirror'] }),
      'cache/kustomization.yaml': yaml({ resources: ['redis.yaml'], transformers: ['../mirror'] }),
      'cache/redis.yaml': deployment('redis', { redis: 'redis:7' }),
      'mirror/kustomization.yaml': yaml({ resources: ['all.yaml'] }),
      'mirror/all.yaml': ['nginx', 'redis', 'postgres'].map(transformer).join('---\n'),
    });
    expect(findings.map(placeOf)).toEqual([at('mirror/all.yaml', 'postgres')]);
  });

  test("one for a name that only a HelmRelease's values hold", async () => {
    const values = { image: { repository: 'quay.io/x' } };
    const { of } = await checked({
      ...layered({ images: [moved('quay.io/x')] }),
      'base/web.yaml': resource('HelmRelease', 'web', { spec: { values } }, 'helm.toolkit.fluxcd.io/v2'),
    });
    expect(of('ineffective-override')).toMatchObject([
      { message: expect.stringMatching(/spec.values.image.repository/) },
    ]);
  });
});

test('a pattern that would backtrack for years is matched at once', async () => {
  const files = layered({ images: [moved('(a+)+b')] }, {}, { web: `${'a'.repeat(200)}:1` });
  expect((await ineffective(files)).findings).toHaveLength(1);
});

describe('shadowed entries', () => {
  test('the base has renamed the image', async () => {
    const files = layered({ images: [moved('nginx')] }, { images: [{ name: 'nginx', newName: 'quay.io/nginx' }] });
    const { findings, at } = await ineffective(files);
    expect(findings).toMatchObject([
      { severity: 'error', fix: { description: expect.stringContaining('name: quay.io/nginx') } },
    ]);
    expect([findings[0], ...findings[0].related].map(placeOf)).toEqual([at(ROOT, '- name:'), at(BASE, 'newName')]);
  });

  test('an earlier entry has taken the name', async () => {
    const { findings, at } = await ineffective(
      layered({ images: [{ name: 'nginx', newName: 'quay.io/nginx' }, moved('nginx')] }),
    );
    expect(findings.map(placeOf)).toEqual([at(ROOT, '- name:')]);
  });

  test('losing only a tag is a warning', async () => {
    const { findings, exit } = await ineffective(
      layered({ images: ['1', '2'].map((newTag) => ({ name: 'nginx', newTag })) }),
    );
    expect(findings).toMatchObject([{ severity: 'warning', line: 4 }]);
    expect(exit).toBe(0);
  });

  test('a replacement undoes it', async () => {
    const targets = [{ select: { kind: 'Deployment' }, fieldPaths: ['spec.template.spec.containers.*.image'] }];
    const { findings } = await ineffective(
      layered({
        images: [moved('nginx')],
        configMapGenerator: [{ name: 'params', literals: ['X=quay.io/web:1'] }],
        replacements: [{ source: { kind: 'ConfigMap', fieldPath: 'data.X' }, targets }],
      }),
    );
    expect(findings).toMatchObject([{ severity: 'error', message: expect.stringContaining('later replacement') }]);
  });
});

describe('entries that are no finding', () => {
  const deleted = yaml({ $patch: 'delete', apiVersion: 'apps/v1', kind: 'Deployment', metadata: { name: 'web' } });
  test.each([
    [
      'an overlay entry outranks it',
      { images: [{ name: 'nginx', newTag: '2' }] },
      { images: [{ name: 'nginx', newTag: '1' }] },
    ],
    [
      'an overlay patch outranks it',
      { patches: [{ patch: deployment('web', { web: 'other:1' }) }] },
      { images: [moved('nginx')] },
    ],
    ['an overlay deletes its resource', { patches: [{ patch: deleted }] }, { images: [moved('nginx')] }],
    ['the next entry builds on it', { images: [{ name: 'nginx', newName: 'step' }, moved('step')] }, {}],
    ['it changes nothing yet', { images: [{ name: 'nginx', newName: 'nginx', newTag: '1.27' }] }, {}],
    ['it repeats what the base has done', { images: [moved('nginx')] }, { images: [moved('nginx')] }],
    ['it adds a suffix', { images: [{ name: 'nginx', tagSuffix: '-slim' }] }, {}],
    ['it pins a digest', { images: [{ name: 'nginx:1.27', digest: `sha256:${'a'.repeat(64)}` }] }, {}],
  ])('%s', async (_, overlay, base) => {
    expect((await ineffective(layered(overlay, base))).findings).toEqual([]);
  });

  test('`configurations` lets it reach a field in which no image is seen', async () => {
    const { findings } = await ineffective({
      ...layered({ images: [moved('thing')], configurations: ['reach.yaml'] }),
      'base/web.yaml': resource('Widget', 'web', { spec: { runs: 'thing' } }, 'example.com/v1'),
      'prod/reach.yaml': yaml({ images: [{ kind: 'Widget', path: 'spec/runs' }] }),
    });
    expect(findings).toEqual([]);
  });
});

test.each([
  ['an entry', { images: [{ name: 'quay.io/.*', newName: 'quay.io/one' }] }, '- name:'],
  [
    'a patch',
    { patches: [{ target: { kind: 'Deployment' }, patch: deployment('any', { web: 'quay.io/one:1' }) }] },
    'quay.io/one',
  ],
])('%s that gives two programs one image is a collision', async (_, overlay, line) => {
  const { gating, at } = await checked({
    ...OPEN,
    ...layered(overlay, { resources: ['web.yaml', 'api.yaml'] }, { web: 'quay.io/web:1' }),
    'base/api.yaml': deployment('api', { web: 'quay.io/api:1' }),
  });
  expect(gating).toEqual([`image-collision quay.io/one:1 ${at(ROOT, line)}`]);
});

test('a patch for one name is a collision if two kinds have that name', async () => {
  const patch = yaml([{ op: 'replace', path: '/spec/template/spec/containers/0/image', value: 'quay.io/web:2' }]);
  const { gating, at } = await checked({
    ...OPEN,
    ...layered({ patches: [{ target: { name: 'web' }, patch }] }, { resources: ['web.yaml', 'db.yaml'] }),
    'base/db.yaml': deployment('web', { db: 'postgres:16' }).replace('Deployment', 'StatefulSet'),
  });
  expect(gating).toEqual([`image-collision quay.io/web:2 ${at(ROOT, 'value:')}`]);
});

test('an entry that moves what the base has already given one name is no collision', async () => {
  const images = ['controller', 'manager'].map((name) => ({ name, newName: 'quay.io/op' }));
  const files = layered({ images: [moved('quay.io/op')] }, { images }, { a: 'controller', b: 'manager' });
  expect(await checked(files)).toMatchObject({ exit: 0, images: [`${MIRROR}/moved`] });
});

describe('fixes', () => {
  const MIRRORED = policy({ mirrors: ['docker.io', 'quay.io'].map((from) => ({ from, to: `${MIRROR}/${from}` })) });
  const NGINX = `${MIRROR}/docker.io/library/nginx`;

  async function fixed(files) {
    const repo = repoOf({ ...MIRRORED, ...files });
    await repo.run(['fix']);
    expect((await repo.check()).report.findings).toEqual([]);
    return { ...repo, changed: repo.git('diff', '--name-only').split('\n') };
  }

  test('an overlay that has entries gets more, and its base is left alone', async () => {
    const images = [{ name: 'nginx', newName: NGINX }];
    const { read, changed } = await fixed(
      layered({ images }, {}, { web: 'nginx:1', a: 'quay.io/a:1', b: 'quay.io/b:1' }),
    );
    const added = ['quay.io/a', 'quay.io/b'].map((name) => ({ name, newName: `${MIRROR}/${name}` }));
    expect(read(ROOT)).toBe(yaml({ resources: ['../base'], images: [...images, ...added] }));
    expect(changed).toEqual([ROOT]);
  });

  test('an entry that sets only a tag gets a name', async () => {
    const { read } = await fixed(layered({ images: [{ name: 'nginx', newTag: 'v2' }] }));
    expect(read(ROOT)).toBe(
      yaml({ resources: ['../base'], images: [{ name: 'nginx', newTag: 'v2', newName: NGINX }] }),
    );
  });

  test('a name that is spelled differently is respelled', async () => {
    const { read } = await fixed(layered({ images: [{ name: 'docker.io/library/nginx', newName: NGINX }] }));
    expect(read(ROOT)).toBe(yaml({ resources: ['../base'], images: [{ name: 'nginx', newName: NGINX }] }));
  });

  test('an entry with the right newName and an unrelated name is given the name', async () => {
    const { read } = await fixed(layered({ images: [{ name: 'frontend', newName: NGINX }] }));
    expect(read(ROOT)).toBe(yaml({ resources: ['../base'], images: [{ name: 'nginx', newName: NGINX }] }));
  });

  test('without entries the literal is changed', async () => {
    const { read } = await fixed(layered());
    expect(read('base/web.yaml')).toBe(deployment('web', { web: `${NGINX}:1.27` }));
  });

  test('an entry that cannot reach its field gives way to the literal', async () => {
    const prometheus = (image) => resource('Prometheus', 'web', { spec: { image } }, 'monitoring.coreos.com/v1');
    const { read } = await fixed({
      ...layered({ images: [moved('quay.io/x')] }),
      'base/web.yaml': prometheus('quay.io/x:1'),
    });
    expect([read('base/web.yaml'), read(ROOT)]).toEqual([
      prometheus(`${MIRROR}/moved:1`),
      yaml({ resources: ['../base'] }),
    ]);
  });

  test('of a name that a replacement puts together, only the piece at fault is changed', async () => {
    const target = {
      select: { kind: 'Deployment' },
      fieldPaths: ['spec.template.spec.containers.0.image'],
      options: { delimiter: '/' },
    };
    const overlay = (hub) => ({
      configMapGenerator: [{ name: 'params', literals: [`HUB=${hub}`] }],
      replacements: [{ source: { kind: 'ConfigMap', fieldPath: 'data.HUB' }, targets: [target] }],
    });
    const { read, changed } = await fixed(layered(overlay('quay.io'), {}, { web: 'hub.example/web:1' }));
    expect([read(ROOT), changed]).toEqual([yaml({ resources: ['../base'], ...overlay(`${MIRROR}/quay.io`) }), [ROOT]]);
  });

  test("a generator's literal and files keep their keys", async () => {
    const generator = { name: 'params', literals: ['JOB_IMAGE=quay.io/a:1'], envs: ['p.env'], files: ['c.yaml'] };
    const { read } = await fixed({
      [ROOT]: yaml({ configMapGenerator: [generator] }),
      'prod/p.env': 'A=b\n# The helper\nHELPER_IMAGE=quay.io/b:1\n',
      'prod/c.yaml': 'job:\n  image: quay.io/c:1 # kept\n',
    });
    expect(read(ROOT)).toContain(`JOB_IMAGE=${MIRROR}/quay.io/a:1`);
    expect(read('prod/p.env')).toBe(`A=b\n# The helper\nHELPER_IMAGE=${MIRROR}/quay.io/b:1\n`);
    expect(read('prod/c.yaml')).toBe(`job:\n  image: ${MIRROR}/quay.io/c:1 # kept\n`);
  });
});

test('in random overlays, every name lands on a line that holds it, and no entry that has an effect is blamed', async () => {
  const name = fc.constantFrom('one', 'two', 'quay.io/three', 'quay.io/four');
  const tag = fc.constantFrom('v1', 'v2');
  const image = fc.tuple(name, tag).map((parts) => parts.join(':'));
  const images = fc.dictionary(fc.constantFrom('a', 'b', 'c'), image, { minKeys: 1 });
  const layer = fc.record({
    images: fc.array(fc.record({ name, newName: name, newTag: tag }, { requiredKeys: ['name'] }), { maxLength: 3 }),
    patches: fc.array(
      images.map((set) => ({ patch: deployment('web', set) })),
      { maxLength: 1 },
    ),
  });
  const samples = fc.sample(fc.tuple(layer, layer, images), { seed: 7, numRuns: 25 });
  const under = (dir, files) => Object.entries(files).map(([file, text]) => [`${dir}/${file}`, text]);
  const repoFor = (cases) => Object.fromEntries(cases.flatMap((sample, index) => under(index, layered(...sample))));
  const imagesOf = ({ images: all }, index) =>
    all.filter(({ target }) => target === `${index}/prod`).map((each) => `${each.container}=${each.image}`);

  const { of, repo, report } = await checked(repoFor(samples));
  const lineOf = ({ file, line }) => repo.read(file).split('\n')[line - 1];
  expect(of('unreplaced-registry').length).toBeGreaterThan(samples.length);
  for (const finding of of('unreplaced-registry')) {
    expect(lineOf(finding)).toMatch(new RegExp(`(image|newName): ${finding.image.split(':')[0]}`));
  }

  const blamed = of('ineffective-override').map(({ file, line }) => {
    const [index, dir] = file.split('/');
    const entry =
      repo
        .read(file)
        .split('\n')
        .slice(0, line)
        .filter((text) => text.startsWith('  - name:')).length - 1;
    const sample = structuredClone(samples[index]);
    sample[dir === 'prod' ? 0 : 1].images.splice(entry, 1);
    return { index, sample };
  });
  expect(blamed.length).toBeGreaterThan(5);
  const without = await checked(repoFor(blamed.map(({ sample }) => sample)));
  expect(blamed.map((_, index) => imagesOf(without.report, index))).toEqual(
    blamed.map(({ index }) => imagesOf(report, index)),
  );
});
