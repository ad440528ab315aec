import { describe, expect, test } from 'vitest';
import { APP_IMAGE, chart, MIRROR_POLICY, pod } from '../support/fixtures.js';
import { makeRepo } from '../support/repo.js';
import { application, dependingOn, findingOf, MIRROR, MIRRORED, policy, release } from './support.js';

const DEFAULTS = 'image:\n  registry: quay.io\n  repository: acme/app\n  tag: 1.0.0\n';
const DASHBOARD = {
  'values.yaml': `${DEFAULTS}dashboard:\n  enabled: false\n  image: quay.io/acme/dashboard:1\n`,
  'templates/dashboard.yaml': `{{ if .Values.dashboard.enabled }}\n${pod('dashboard', '{{ .Values.dashboard.image }}')}{{ end }}`,
};
const GLOBAL_FIRST = {
  'templates/pod.yaml': pod(
    'app',
    APP_IMAGE.replace('.Values.image.registry', '(.Values.global).imageRegistry | default .Values.image.registry'),
  ),
};

const PRINTS_VALUES = {
  'templates/all.yaml':
    'apiVersion: v1\nkind: ConfigMap\nmetadata: {name: all}\ndata: {all: {{ toJson .Values | quote }} }\n',
};

async function ineffective(repo) {
  const { findings } = (await repo.check()).report;
  expect(findings.filter(({ rule }) => rule === 'render-failed')).toEqual([]);
  return findings.filter(({ rule }) => rule === 'ineffective-override');
}
const places = async (repo) =>
  (await ineffective(repo)).map(({ file, line, severity }) => `${severity} ${file}:${line}`);

describe('a dead key', () => {
  test.each([
    ['misspelt', `image:\n  regsitry: ${MIRROR}\n`],
    ['under a misspelt parent', `imgae:\n  registry: ${MIRROR}\n`],
    ['in the wrong case', `Image:\n  registry: ${MIRROR}\n`],
    ['nested too deep', `app:\n  image: {registry: ${MIRROR}}\n`],
    ['not nested', `\nregistry: ${MIRROR}\n`],
    ['written with a dot', `\nimage.registry: ${MIRROR}\n`],
  ])('%s gates, names the key that works, and is moved there by fix', async (_, values) => {
    const repo = release({}, values);
    const [finding, other] = await ineffective(repo);
    expect(finding).toMatchObject({
      file: 'prod.yaml',
      line: 2,
      message: expect.stringContaining('mean image.registry?'),
    });
    expect(other).toBeUndefined();
    await repo.run(['fix']);
    expect(await repo.check()).toMatchObject({ exit: 0, images: [`${MIRROR}/acme/app:1.0.0`] });
  });

  test.each([
    ['a tag that is not nested', {}, `${MIRRORED}tag: v2\n`, 3, 'image.tag'],
    ['a repository with no host that is not nested', {}, `${MIRRORED}repository: team/app\n`, 3, 'image.repository'],
    [
      'misspelt, in a chart that prints all its values',
      PRINTS_VALUES,
      `image:\n  regsitry: ${MIRROR}\n`,
      2,
      'image.registry',
    ],
    [
      'misspelt, in a chart that is too complex to follow',
      {
        'templates/b.yaml': `{{ if false }}{{ index .Values ${'(first (list "a" "b" "c" "d")) '.repeat(12)}}}{{ end }}`,
      },
      `image:\n  regsitry: ${MIRROR}\ntool: {image: {registry: ${MIRROR}}}\n`,
      2,
      'image.registry',
    ],
    [
      'meant for an empty key, in a block that may be printed whole',
      { ...GLOBAL_FIRST, 'templates/b.yaml': '{{ if .Values.on }}{{ toYaml .Values.global }}{{ end }}' },
      `global:\n  imageregistry: ${MIRROR}\n`,
      2,
      'global.imageRegistry',
    ],
    [
      'in the wrong case, for a key that only its default shows to be an image',
      { 'templates/pod.yaml': pod('app', '{{ .Values.imageK8S }}'), 'values.yaml': 'imageK8S: quay.io/a:1\n' },
      `imagek8s: ${MIRROR}/a:1\n`,
      1,
      'imageK8S',
    ],
    [
      'meant for a key whose name says nothing of images',
      {
        'templates/pod.yaml': pod('app', '{{ .Values.private.registryUrl }}/a:1'),
        'values.yaml': 'private: {registryUrl: quay.io}\n',
      },
      `private:\n  regsitryUrl: ${MIRROR}\n`,
      2,
      'private.registryUrl',
    ],
  ])('%s', async (_, files, values, line, meant) => {
    expect(await ineffective(release(files, values))).toMatchObject([
      { line, message: expect.stringContaining(`mean ${meant}?`) },
    ]);
  });

  test("with a subchart's name in place of its alias", async () => {
    const files = dependingOn('app', { name: 'db', alias: 'store', repository: 'file://../db' });
    const [finding] = await ineffective(release(files, `db:\n  image:\n    registry: ${MIRROR}\n`, chart('charts/db')));
    expect(finding).toMatchObject({ line: 3, message: expect.stringContaining('use store.image.registry') });
  });

  test('that is a global which the chart declares and never reads', async () => {
    const files = { 'values.yaml': `${DEFAULTS}global: {imageRegistry: ""}\n` };
    const [finding] = await ineffective(release(files, `global:\n  imageRegistry: ${MIRROR}\n`));
    expect(finding).toMatchObject({ line: 2, message: expect.stringContaining('image.registry') });
  });

  test("for another component is not moved onto the chart's own image", async () => {
    const [finding] = await ineffective(release({}, `${MIRRORED}solver:\n  image:\n    repository: acme/solver\n`));
    expect(finding).toMatchObject({ line: 5, fix: { edits: [] } });
  });

  test("in an umbrella chart's own values", async () => {
    const values = `${DEFAULTS}db:\n  imgae: {registry: ${MIRROR}}\npostgres:\n  image: {registry: ${MIRROR}}\n`;
    const files = { ...dependingOn('app', { name: 'db', repository: 'file://../db' }), 'values.yaml': values };
    const repo = makeRepo({ ...MIRROR_POLICY, ...chart('charts/app', files), ...chart('charts/db') });
    expect(await places(repo)).toEqual(['error charts/app/values.yaml:6', 'error charts/app/values.yaml:8']);
  });

  test("in an Application's parameter", async () => {
    const helm = `parameters:\n  - {name: replicas, value: "2"}\n  - {name: image.regsitry, value: ${MIRROR}}\n`;
    expect(await places(makeRepo({ ...chart('charts/app'), 'app.yaml': application(helm) }))).toEqual([
      'error app.yaml:13',
    ]);
  });

  test('is found in spite of a checksum of all values, and random output', async () => {
    const annotated = pod('app', APP_IMAGE).replace(
      '\nspec',
      '\n  annotations: {a: {{ toYaml .Values | sha256sum | quote }}, b: {{ randAlpha 9 }}}\nspec',
    );
    expect(await places(release({ 'templates/pod.yaml': annotated }, `${MIRRORED}  tga: v2\n`))).toEqual([
      'error prod.yaml:3',
    ]);
  });

  test('is not dead while another target that shares its file uses it', async () => {
    const targets = '  - {chart: charts/app, values: [prod.yaml]}\n  - {chart: charts/web, values: [prod.yaml]}\n';
    const repo = release({}, `${MIRRORED}dashboard:\n  image: ${MIRROR}/d:1\n`, {
      ...chart('charts/web', DASHBOARD),
      '.imagegate.yml': `targets:\n${targets}`,
    });
    expect(await places(repo)).toEqual([]);
  });
});

describe('a dormant key never gates', () => {
  test('though it renders like a misspelt one', async () => {
    const values = `${MIRRORED}dashboard:\n  image: ${MIRROR}/d:1\ndashbord:\n  image: ${MIRROR}/d:1\n`;
    expect(await places(release(DASHBOARD, values))).toEqual(['error prod.yaml:6']);
  });

  test.each([
    ['a template alone knows', { 'templates/b.yaml': '{{ if .Values.on }}{{ .Values.tool.image }}{{ end }}' }],
    ['the defaults alone know', { 'values.yaml': `${DEFAULTS}tool: {image: ""}\n` }],
    [
      'the schema alone knows',
      {
        'values.schema.json':
          '{"properties": {"tool": {"$ref": "#/$defs/t"}}, "$defs": {"t": {"properties": {"image": {}}}}}',
      },
    ],
    [
      'a block is passed on whole with',
      { 'templates/b.yaml': '{{ if .Values.on }}{{ toYaml .Values.tool }}{{ end }}' },
    ],
    [
      'a template in the values reads',
      {
        'values.yaml': `${DEFAULTS}text: "{{ .Values.tool.image }}"\n`,
        'templates/b.yaml': '{{ if .Values.on }}{{ tpl .Values.text . }}{{ end }}',
      },
    ],
  ])('when %s it', async (_, files) => {
    expect(await places(release(files, `${MIRRORED}tool:\n  image: ${MIRROR}/tool:1\n`))).toEqual([]);
  });

  test('when a chart prints all its values for a program to read', async () => {
    const values = `${MIRRORED}images: {registry: ${MIRROR}}\nworker: {image: {registry: ${MIRROR}}}\n`;
    expect(await places(release(PRINTS_VALUES, values))).toEqual([]);
  });

  test('in a block that the user named and switched off, in a chart that loops over its values', async () => {
    const loop = `{{ range $name, $app := .Values }}{{ if $app.enabled }}\n---\n${pod('{{ $name }}', '{{ $app.image.registry }}/w:1')}{{ end }}{{ end }}`;
    const block = (name, enabled) => `${name}: {enabled: ${enabled}, image: {registry: ${MIRROR}}}\n`;
    expect(
      await places(release({ 'templates/b.yaml': loop }, MIRRORED + block('web1', true) + block('web2', false))),
    ).toEqual([]);
  });

  test('when its registry or repository holds no images', async () => {
    const values = `${MIRRORED}git: {repository: github.com/acme/app}\nschemaRegistry: kafka.example.com:8081\n`;
    expect(await places(release({}, values))).toEqual([]);
  });

  test('in a subchart that is switched off', async () => {
    const files = dependingOn('app', { name: 'db', repository: 'file://../db', condition: 'db.enabled' });
    const values = `${MIRRORED}db:\n  enabled: false\n  image: {registry: ${MIRROR}}\n`;
    expect(await places(release(files, values, chart('charts/db')))).toEqual([]);
  });

  test('when a later file outranks it', async () => {
    const repo = release({}, MIRRORED, {
      ...policy({ values: ['base.yaml', 'prod.yaml'] }),
      'base.yaml': 'image: {registry: gcr.io}\n',
    });
    expect(await places(repo)).toEqual([]);
  });

  test('when it only holds an anchor', async () => {
    expect(await places(release({}, `x-image: &image\n  registry: ${MIRROR}\nimage:\n  <<: *image\n`))).toEqual([]);
  });

  test('when the chart uses only the part before its marker', async () => {
    const files = { 'templates/pod.yaml': pod('app', '{{ splitList "/" .Values.image.registry | first }}/app:1') };
    expect(await places(release(files, `image: {registry: ${MIRROR}/hub}\n`))).toEqual([]);
  });
});

describe('a shadowed key', () => {
  const both = (registry) => `global:\n  imageRegistry: ${MIRROR}\nimage:\n  registry: ${registry}\n`;

  test('gates when it would have given another repository, and shows what wins', async () => {
    const [finding] = await ineffective(release(GLOBAL_FIRST, both(`${MIRROR}/hub`)));
    expect(finding).toMatchObject({ severity: 'error', line: 4, related: [{ file: 'prod.yaml', line: 2 }] });
    expect(finding.message).toContain(`not ${MIRROR}/hub/acme/app:1.0.0`);
  });

  test('is no finding when it agrees with the winner, or repeats the default', async () => {
    expect(await places(release(GLOBAL_FIRST, both(MIRROR)))).toEqual([]);
    expect(await places(release(GLOBAL_FIRST, both('quay.io')))).toEqual([]);
  });

  test('warns when it would have given another tag', async () => {
    const files = {
      'templates/pod.yaml': pod('app', `${MIRROR}/app:{{ .Values.global.imageTag | default .Values.image.tag }}`),
    };
    expect(await places(release(files, 'global: {imageTag: v2}\nimage: {tag: v3}\n'))).toEqual(['warning prod.yaml:2']);
  });

  test("gates when the chart's default wins over it", async () => {
    const files = {
      'templates/pod.yaml': pod('app', '{{ .Values.image.registry | default .Values.global.imageRegistry }}/app:1'),
    };
    const [finding] = await ineffective(release(files, `global:\n  imageRegistry: ${MIRROR}\n`));
    expect(finding).toMatchObject({ line: 2, related: [{ file: 'charts/app/values.yaml', line: 2 }] });
  });

  test("gates when a parent's empty global wipes out a subchart's", async () => {
    const files = {
      ...dependingOn('app', { name: 'db', repository: 'file://../db' }),
      'values.yaml': `${DEFAULTS}global: {imageRegistry: ""}\n`,
    };
    const repo = release(files, `db:\n  global: {imageRegistry: ${MIRROR}}\n`, chart('charts/db', GLOBAL_FIRST));
    expect(await places(repo)).toEqual(['error prod.yaml:2']);
  });
});

describe('fix', () => {
  const layout = `allow: [${MIRROR}]\ntargets: [{chart: charts/app, values: [prod.yaml]}]\n`;
  const twoImages = (second, values) => ({
    'templates/pod.yaml': pod('app', APP_IMAGE, second),
    'values.yaml': DEFAULTS + values,
  });

  test.each([
    [
      'a registry key',
      '{{ .Values.b.registry }}/{{ .Values.b.name }}',
      'b: {registry: quay.io, name: "acme/b:1"}',
      `registry: ${MIRROR}`,
    ],
    ['a whole name', '{{ .Values.b.image }}', 'b: {image: "quay.io/acme/b:1"}', `image: ${MIRROR}/acme/b:1`],
    ['a repository', '{{ .Values.b.repository }}:1', 'b: {repository: quay.io/acme/b}', `repository: ${MIRROR}/acme/b`],
  ])("overrides %s in the user's values, and leaves the chart alone", async (_, image, defaults, line) => {
    const repo = release(twoImages(image, `${defaults}\n`), MIRRORED, { '.imagegate.yml': layout });
    await repo.run(['fix']);
    expect(repo.read('prod.yaml')).toBe(`${MIRRORED}b:\n  ${line}\n`);
    expect(repo.git('diff', '--name-only')).toBe('prod.yaml');
  });

  test('names the key, and guesses no value, when no mirror is in use', async () => {
    const { fix } = findingOf(await release({}, '').check(), 'unreplaced-registry');
    expect(fix).toMatchObject({ description: expect.stringContaining('image.registry'), edits: [] });
  });
});

test('the original of an image is what the defaults give', async () => {
  const files = { ...GLOBAL_FIRST, 'values.yaml': `${DEFAULTS}global: {imageRegistry: ""}\n` };
  const { report } = await release(files, `global: {imageRegistry: ${MIRROR}}\nimage: {tag: v2}\n`).check();
  expect(report.images).toMatchObject([
    {
      image: `${MIRROR}/acme/app:v2`,
      original: 'quay.io/acme/app:1.0.0',
      overrides: [
        { source: 'helm', key: 'global.imageRegistry', value: MIRROR },
        { source: 'helm', key: 'image.tag', value: 'v2' },
      ],
    },
  ]);
});

test('a value counts as an override once it shows in a name, whatever its key', async () => {
  const files = { 'templates/pod.yaml': pod('app', '{{ .Values.runner }}'), 'values.yaml': 'runner: quay.io/a:1\n' };
  const { report } = await release(files, `runner: ${MIRROR}/a:1\n`).check();
  expect(report.images).toMatchObject([{ original: 'quay.io/a:1', overrides: [{ key: 'runner' }] }]);
});

test('the original is rendered when the winning key has no default', async () => {
  const files = {
    'templates/pod.yaml': pod(
      'app',
      '{{ .Values.shared.image | default .Values.a }}',
      '{{ .Values.shared.image | default .Values.b }}',
    ),
    'values.yaml': 'a: quay.io/a:1\nb: quay.io/b:1\nshared: {}\n',
  };
  const result = await release(files, `shared:\n  image: ${MIRROR}/a:1\n`).check();
  expect(result.report.images.map(({ original }) => original)).toEqual(['quay.io/a:1', 'quay.io/b:1']);
  expect(result.gating).toEqual([`image-collision ${MIRROR}/a:1 prod.yaml:2`]);
});

test("the original has the registry of a template's fallback, so what stays there is found with no policy", async () => {
  const names = ['a', 'b', 'c'];
  const files = {
    'templates/pod.yaml': pod(
      'app',
      ...names.map((name) => `{{ .Values.${name}.registry | default "quay.io" }}/{{ .Values.${name}.repository }}:1`),
    ),
    'values.yaml': names.map((name) => `${name}: {repository: acme/${name}}\n`).join(''),
  };
  const repo = release(files, `a: {registry: ${MIRROR}}\nb: {registry: ${MIRROR}}\n`, {
    '.imagegate.yml': 'targets: [{chart: charts/app, values: [prod.yaml]}]\n',
  });
  expect((await repo.check()).gating).toEqual([
    'unreplaced-registry quay.io/acme/c:1 charts/app/templates/pod.yaml:12',
  ]);
});

test.each([
  ['repository', '{{ .Values.global.image.repository }}:1', '/a'],
  ['registry', '{{ .Values.global.image.registry }}/a:1', ''],
])("the original has an umbrella chart's own global %s", async (key, image, path) => {
  const files = {
    ...dependingOn('app', { name: 'db', repository: 'file://../db' }),
    'templates/pod.yaml': pod('app', image),
    'values.yaml': `global: {image: {${key}: gcr.io${path}}}\n`,
  };
  const { report } = await release(files, `global: {image: {${key}: ${MIRROR}${path}}}\n`, chart('charts/db')).check();
  expect(report.images).toContainEqual(expect.objectContaining({ image: `${MIRROR}/a:1`, original: 'gcr.io/a:1' }));
});
