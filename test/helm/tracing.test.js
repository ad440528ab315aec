import fs from 'node:fs';
import { describe, expect, test } from 'vitest';
import { APP_IMAGE, chart, MIRROR_POLICY, pod } from '../support/fixtures.js';
import { makeRepo } from '../support/repo.js';
import { chartRepository, packChart } from '../support/servers.js';
import { application, dependingOn, findingOf, MIRROR, MIRRORED, policy, release, watchHelm } from './support.js';

const APP = 'unreplaced-registry quay.io/acme/app:1.0.0';
const template = (...images) => ({ 'templates/pod.yaml': pod('app', ...images) });
const placesOf = async (repo) => (await repo.check()).gating.map((line) => line.split(' ').at(-1));

describe('a finding lands on the winning values line', () => {
  test('of the last file that sets the part, with the other parts related', async () => {
    const repo = makeRepo({
      ...policy({ values: ['a.yaml', 'b.yaml', 'c.yaml'] }),
      ...chart('charts/app'),
      'a.yaml': 'image:\n  registry: ghcr.io\n',
      'b.yaml': '\nimage:\n  registry: ghcr.io\n',
      'c.yaml': 'image:\n  tag: v2\n',
    });
    const result = await repo.check();
    expect(result.gating).toEqual(['unreplaced-registry ghcr.io/acme/app:v2 b.yaml:3']);
    expect(result.report.findings[0].related.map(({ file, line }) => `${file}:${line}`)).toEqual([
      'charts/app/values.yaml:3',
      'c.yaml:2',
      'charts/app/templates/pod.yaml:8',
    ]);
  });

  test('of two keys with the same text', async () => {
    const values = 'old: {image: quay.io/a:1}\nnew: {image: quay.io/a:1}\nolder: {image: quay.io/a:1}\n';
    const repo = release({ ...template('{{ .Values.new.image }}'), 'values.yaml': values }, '');
    expect(await placesOf(repo)).toEqual(['charts/app/values.yaml:2']);
  });

  test('through an alias, and a global', async () => {
    const db = chart('charts/db', template('{{ .Values.global.hub | default .Values.image.registry }}/db:1'));
    const dependencies = ['one', 'two'].map((alias) => ({ name: 'db', alias, repository: 'file://../db' }));
    const repo = release(dependingOn('app', ...dependencies), `${MIRRORED}two:\n  image: {registry: gcr.io}\n`, db);
    expect((await placesOf(repo)).toSorted()).toEqual(['charts/db/values.yaml:2', 'prod.yaml:4']);
    repo.write({ 'prod.yaml': `${MIRRORED}global:\n  hub: ghcr.io\n` });
    expect(await placesOf(repo)).toEqual(['prod.yaml:4']);
  });

  test('through a helper and tpl', async () => {
    const files = {
      ...template('{{ include "image" . }}'),
      'templates/_helpers.tpl': '{{- define "image" }}{{ tpl .Values.image . }}{{ end }}',
      'values.yaml': `image: '{{ trimSuffix "/" .Values.from }}/app:1'\nfrom: quay.io/\n`,
    };
    expect(await placesOf(release(files, ''))).toEqual(['charts/app/values.yaml:2']);
  });

  test('inside a list, and inside a block of text', async () => {
    const files = {
      'templates/pod.yaml': `${pod('app', APP_IMAGE)}{{ toYaml .Values.sidecars | indent 4 }}\n{{ .Values.more | indent 4 }}`,
    };
    const values = `${MIRRORED}sidecars:\n  - name: a\n    image: redis:7\nmore: |\n  - name: b\n    image: nginx:1.27.0\n`;
    expect(await placesOf(release(files, values))).toEqual(['prod.yaml:5', 'prod.yaml:8']);
  });

  test('although the chart compares the tag, checks a schema, or names things at random', async () => {
    const files = {
      'values.yaml': 'other: quay.io\nimage: {registry: quay.io, repository: acme/app, tag: 1.0.0}\n',
      'values.schema.json': '{"properties": {"image": {"properties": {"registry": {"enum": ["quay.io"]}}}}}',
      'templates/pod.yaml': `{{ if semverCompare ">=1.0.0" .Values.image.tag }}\n${pod('a{{ randAlpha 5 | lower }}', APP_IMAGE)}{{ end }}`,
    };
    expect((await release(files, '').check()).gating).toEqual([`${APP} charts/app/values.yaml:2`]);
  });

  test('although the chart refuses a marker on another key', async () => {
    const files = {
      'templates/guard.yaml': '{{ if ne .Values.image.repository "acme/app" }}{{ fail "fixed" }}{{ end }}',
    };
    const repo = release(files, 'other: {registry: quay.io}\nimage:\n  registry: quay.io\n');
    expect((await repo.check()).gating).toContain(`${APP} prod.yaml:3`);
  });

  test('of a --set in the policy', async () => {
    const repo = makeRepo({ ...policy({ set: { 'image.registry': 'ghcr.io' } }), ...chart('charts/app') });
    expect(await placesOf(repo)).toEqual(['.imagegate.yml:3']);
  });

  test.each([
    ['an empty repository', 'image:\n  repository: ""\n', 'prod.yaml:2'],
    ['an empty registry', '\nimage:\n  registry: ""\n', 'prod.yaml:3'],
    ['a deleted tag', `${MIRRORED}  tag: null\n`, 'prod.yaml:3'],
    ['a capital in the repository', `${MIRRORED}  repository: acme/App\n`, 'prod.yaml:3'],
    ['a scheme in the registry', 'image:\n  tag: v1\n  registry: https://mirror.example.com\n', 'prod.yaml:3'],
    ['a slash after the registry', `image:\n  registry: ${MIRROR}/\n`, 'prod.yaml:2'],
    ['a space after the registry', `image:\n  registry: "${MIRROR} "\n`, 'prod.yaml:2'],
    ['a tag in the repository', `${MIRRORED}  repository: acme/app:2.0\n`, 'prod.yaml:3'],
    ['a tag that is a boolean to YAML', `${MIRRORED}  tag: on\n`, 'prod.yaml:3'],
  ])('of %s', async (_, values, place) => {
    expect(await placesOf(release({}, values))).toEqual([place]);
  });

  test.each([
    ['a digest that repeats sha256:', `${MIRROR}/a@sha256:{{ .Values.image.sha }}`, `sha: sha256:${'a'.repeat(64)}`],
    ['a mapping that the chart prints as a string', '{{ .Values.image | quote }}', `repository: ${MIRROR}/a`],
    ['an account that starts the host', '{{ .Values.image.account }}.ecr.example.com/a:1', 'account: "1234"'],
    ['a value that the chart puts in lower case', '{{ .Values.image.registry | lower }}/a:1', 'registry: GCR.io'],
  ])('of %s', async (_, image, line) => {
    const repo = release({ ...template(image), 'values.yaml': '' }, `image:\n  ${line}\n`);
    expect(await placesOf(repo)).toEqual(['prod.yaml:2']);
  });

  test('of a container that has no image', async () => {
    const deployment =
      'apiVersion: apps/v1\nkind: Deployment\nmetadata: {name: app}\nspec:\n  selector: {}\n' +
      '  template:\n    spec:\n      containers: {{ toJson .Values.extra }}\n';
    const files = { 'templates/deployment.yaml': deployment };
    expect(await placesOf(release(files, `${MIRRORED}extra:\n  - name: side\n`))).toEqual(['prod.yaml:4']);
  });

  test('of text beside an expression in a tpl string, which fix changes', async () => {
    const files = { 'templates/pod.yaml': `${pod('app', APP_IMAGE)}{{ tpl .Values.extra . | indent 4 }}\n` };
    const extra = (host) => `${MIRRORED}extra: |\n  - name: b\n    image: ${host}/acme/b:{{ .Chart.Version }}\n`;
    const repo = release(files, extra('quay.io'));
    expect(await placesOf(repo)).toEqual(['prod.yaml:5']);
    await repo.run(['fix']);
    expect(repo.read('prod.yaml')).toBe(extra(MIRROR));
  });

  test("that import-values copied, which the user's values for the subchart do not reach", async () => {
    const imports = { 'import-values': [{ child: 'image', parent: 'tool' }] };
    const files = {
      ...dependingOn('app', { name: 'db', repository: 'file://../db', ...imports }),
      ...template('{{ .Values.tool.registry }}/acme/tool:1'),
    };
    const repo = release(files, `db:\n  image: {registry: ${MIRROR}}\n`, chart('charts/db'));
    expect(await placesOf(repo)).toEqual(['charts/db/values.yaml:2']);
    await repo.run(['fix']);
    expect(repo.read('prod.yaml')).toContain(`tool:\n  registry: ${MIRROR}\n`);
  });
});

test('an empty part is placed on its key wherever that is, and on the literal when there is none', async () => {
  const files = {
    ...template('{{ .Values.hub }}/{{ .Values.sidecar.name }}', 'k8s.gcr.io/'),
    'values.yaml': 'hub: registry.k8s.io\nsidecar:\n  name: ""\n',
  };
  expect(await placesOf(release(files, ''))).toEqual(['charts/app/templates/pod.yaml:10', 'charts/app/values.yaml:3']);
});

describe('with no value behind the part, a finding lands', () => {
  test('on the literal, not on a comment or a name that reads the same', async () => {
    const text = `# busybox\n${pod('busybox', 'busybox', 'docker.io/{{ .Values.image.repository }}:1')}`;
    const result = await release({ 'templates/pod.yaml': text }, '').check();
    expect(result.report.findings.map(({ line }) => line)).toEqual([9, 11]);
    expect(result.report.findings[0].fix).toMatchObject({
      description: expect.stringContaining('hard-codes'),
      edits: [],
    });
  });

  test('on a fallback, and fix sets the key that comes before it', async () => {
    const images = ['a', 'b'].map((name) => `{{ (.Values.${name}).registry | default "quay.io" }}/acme/${name}:1`);
    const repo = release(template(...images), `a: {registry: ${MIRROR}}\n`);
    expect(await placesOf(repo)).toEqual(['charts/app/templates/pod.yaml:10']);
    await repo.run(['fix']);
    expect(repo.read('prod.yaml')).toContain(`b:\n  registry: ${MIRROR}\n`);
  });

  test("on a library's helper", async () => {
    const library = {
      'charts/lib/Chart.yaml': 'apiVersion: v2\nname: lib\nversion: 1.0.0\ntype: library\n',
      'charts/lib/templates/_a.tpl': '{{- define "tool" -}}\nquay.io/tool:1\n{{- end }}',
    };
    const files = {
      ...dependingOn('app', { name: 'lib', repository: 'file://../lib' }),
      ...template('{{ include "tool" . }}'),
    };
    expect(await placesOf(release(files, '', library))).toEqual(['charts/lib/templates/_a.tpl:2']);
  });

  test('on the literal, although an unused value has the same text', async () => {
    const repo = release(template('quay.io/{{ .Values.image.repository }}:1'), '');
    expect(await placesOf(repo)).toEqual(['charts/app/templates/pod.yaml:8']);
  });

  test('on appVersion', async () => {
    const files = {
      'Chart.yaml': 'apiVersion: v2\nname: app\nversion: 1.0.0\nappVersion: 2.0+b\n',
      ...template(`${MIRROR}/app:{{ .Chart.AppVersion }}`),
    };
    expect(await placesOf(release(files, ''))).toEqual(['charts/app/Chart.yaml:4']);
  });
});

describe("a line in a packaged chart is replaced by the user's own", () => {
  test('values file, with the key to set', async () => {
    const files = {
      ...dependingOn('app', { name: 'db' }),
      'charts/db-1.0.0.tgz': fs.readFileSync(await packChart(chart('db'))),
    };
    const result = await release(files, `${MIRRORED}db:\n  replicas: 2\n`).check();
    expect(result.gating).toEqual(['unreplaced-registry quay.io/acme/db:1.0.0 prod.yaml:3']);
    expect(result.report.findings[0].fix.description).toContain('db.image.registry');
    expect(result.report.findings[0].related[0].message).toContain('set db.image.registry here');
  });

  test('declaration, when there are no values', async () => {
    const server = await chartRepository();
    await server.add(chart('app'));
    const result = await makeRepo(policy({ chart: 'app', repo: server.url, version: '1.0.0' })).check();
    expect(result.gating).toEqual([`${APP} .imagegate.yml:3`]);
    expect(result.report.findings[0].fix.description).toContain('image.registry');
  });
});

describe('a tag that YAML changed', () => {
  test.each([
    ['1.20', '1.2'],
    ['1.0', '1'],
    ['012', '10'],
    ['1e3', '1000'],
    ['20240101', '2.0240101e+07'],
  ])('%s is reported on its line, and fix quotes it', async (written, printed) => {
    const repo = release({}, `${MIRRORED}  tag: ${written}\n`);
    expect((await repo.check()).gating).toEqual([`invalid-image ${MIRROR}/acme/app:${printed} prod.yaml:3`]);
    await repo.run(['fix']);
    expect(await repo.check()).toMatchObject({ exit: 0, images: [`${MIRROR}/acme/app:${written}`] });
  });

  test('in appVersion, or in a part of the tag', async () => {
    const files = {
      'Chart.yaml': 'apiVersion: v2\nname: app\nversion: 1.0.0\nappVersion: 3.10\n',
      ...template(`${MIRROR}/a:{{ .Chart.AppVersion }}`, `${MIRROR}/b:v{{ .Values.go }}-alpine`),
    };
    expect(await placesOf(release(files, 'go: 1.20\n'))).toEqual(['charts/app/Chart.yaml:4', 'prod.yaml:1']);
  });

  test('is not a number that survives, nor one that goes elsewhere', async () => {
    expect((await release({}, `${MIRRORED}  tag: 1.2\ncpu: 1.20\n`).check()).gating).toEqual([]);
  });
});

describe('a resource that a chart makes is located', () => {
  test('in the values that it was copied from', async () => {
    const helm = 'parameters: {{ toJson .Values.apps.web.parameters }}\n';
    const repo = makeRepo({
      ...MIRROR_POLICY,
      ...chart('charts/app'),
      'root/Chart.yaml': 'apiVersion: v2\nname: root\nversion: 1.0.0\n',
      'root/templates/app.yaml': application(helm),
      'root/values.yaml':
        'hub: ghcr.io\napps:\n  web:\n    parameters:\n      - name: image.registry\n        value: ghcr.io\n',
    });
    expect(await placesOf(repo)).toEqual(['root/values.yaml:6']);
  });

  test('in its template, when it is written out there', async () => {
    const repo = makeRepo({
      ...MIRROR_POLICY,
      ...chart('charts/app'),
      'root/Chart.yaml': 'apiVersion: v2\nname: root\nversion: 1.0.0\n',
      'root/templates/app.yaml': application('values: |\n  imgae:\n    registry: ghcr.io\n'),
    });
    expect(findingOf(await repo.check(), 'ineffective-override')).toMatchObject({
      file: 'root/templates/app.yaml',
      line: 13,
    });
  });
});

describe('of two keys with one registry', () => {
  const values = 'a:\n  registry: quay.io\n  repository: acme/one\nb:\n  registry: quay.io\n  repository: acme/two\n';
  const own = '{{ .registry }}/{{ .repository }}';

  test.each([
    ['its own', own, 5, 1],
    ['its own, through printf', '{{ printf "%s/%s" (.registry | default "docker.io") .repository }}', 5, 1],
    ["the other's", '{{ $root.Values.a.registry }}/{{ .repository }}', 2, 2],
    ["the other's before its own", '{{ $root.Values.a.registry | default .registry }}/{{ .repository }}', 2, 2],
    ["the other's, copied over its own", `{{ $_ := set . "registry" $root.Values.a.registry }}${own}`, 2, 2],
    [
      "the other's, in the branch that is taken",
      `{{ if false }}${own}{{ else }}{{ $root.Values.a.registry }}/{{ .repository }}{{ end }}`,
      2,
      2,
    ],
  ])('an image that takes %s lands there', async (_, name, line, count) => {
    const { env, renders } = watchHelm();
    const template = `{{ $root := . }}\n${pod('app', `{{ with .Values.b }}${name}{{ end }}:1`)}`;
    const repo = makeRepo({
      ...policy(),
      ...chart('charts/app', { 'values.yaml': values, 'templates/pod.yaml': template }),
    });
    expect((await repo.check([], { env })).gating).toEqual([
      `unreplaced-registry quay.io/acme/two:1 charts/app/values.yaml:${line}`,
    ]);
    expect(renders()).toBe(count);
  });
});
