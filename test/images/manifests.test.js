import { describe, expect, test } from 'vitest';
import { MIRROR_POLICY, pod } from '../support/fixtures.js';
import { makeRepo } from '../support/repo.js';

const PUBLIC = pod('a', 'quay.io/a:1');
const repoWith = (text) => makeRepo({ ...MIRROR_POLICY, 'a.yaml': text, 'b.yaml': pod('b', 'mirror.example.com/b:1') });
const check = (text) => repoWith(text).check();

describe('a manifest that cannot be read fails', () => {
  const alerts = 'apiVersion: v1\nkind: ConfigMap\ndata:\n  t: |\n    {{ range .Alerts }}\n    {{ end }}\n---\n';
  test.each([
    ['with a leftover end', `${PUBLIC}{{- end }}\n`],
    ['with an if that never ends', `{{- if .Values.a }}\n${pod('{{ .Values.name }}', 'a:1')}`],
    ['with one line of a chart', `${PUBLIC}      {{ include "resources" . }}\n`],
    ["beside an application's template", alerts + pod('a', 'x: y: z')],
    ['indented as a whole', pod('a', 'x: y: z').replace(/^/gm, '  ')],
    ['with quoted keys', pod('a', 'x: y: z').replace(/^(\w+):/gm, "'$1':")],
    ['as JSON with a comment', '// a: b\n{\n  "apiVersion": "v1",\n  "kind": "Pod"\n}\n'],
    ['as JSON on one line', '{"kind":"Pod","apiVersion":"v1","spec":{'],
  ])('%s', async (_, text) => {
    expect((await check(text)).gating).toEqual([expect.stringMatching(/^render-failed a.yaml:/)]);
  });
});

test.each([
  [
    'Go',
    `${PUBLIC}      args:\n        - run: |\n            a\n          {{- if .a }}\n          b: c\n          {{- end }}\n`,
  ],
  ['Jinja', `${pod('{{ name }}', 'a:1')}      {{ resources | to_yaml }}\n`],
  ['ytt', pod('a', '#@ data.values.image')],
])('a %s template is named, and not judged', async (_, text) => {
  const { exit, report } = await check(text);
  expect([exit, report.notes]).toEqual([0, [expect.stringContaining('a.yaml is a template')]]);
});

test.each([
  ['a playbook that holds a manifest', `- k8s:\n    definition:\n${pod('a', 'x: y: z').replace(/^/gm, '      ')}`],
  ["a cloud's template with comments", '{\n  "apiVersion": "2023-01-01", // a: b\n  "kind": "StorageV2"\n'],
])('%s is left alone, though it is broken', async (_, text) => {
  expect(await check(text)).toMatchObject({ exit: 0, gating: [] });
});

test.each([
  ['kubernetes.core.k8s', pod('a', 'quay.io/a:1')],
  ['k8s', 'spec:\n  containers:\n    - image: "{{ image }}"\n'],
])('a note names Ansible tasks that give %s a manifest with an image', async (module, manifest) => {
  const { exit, report } = await check(
    `- name: Run\n  ${module}:\n    definition:\n${manifest.replace(/^/gm, '      ')}`,
  );
  expect([exit, report.notes]).toEqual([0, [expect.stringContaining('a.yaml has Ansible tasks')]]);
});

test('a workload that is marked as local configuration is judged, since kubectl applies it', async () => {
  const marked = PUBLIC.replace('spec:', '  annotations: { config.kubernetes.io/local-config: "true" }\nspec:');
  expect((await check(marked)).gating).toEqual(['unreplaced-registry quay.io/a:1 a.yaml:9']);
});

test('a version that YAML changed is reported on its line, and fix quotes it', async () => {
  const widget = (version) =>
    `apiVersion: example.com/v1\nkind: Widget\nspec:\n  image: mirror.example.com/a\n  version: ${version}\n`;
  const repo = repoWith(`${widget('1.20')}---\n${widget('1.21')}`);
  expect((await repo.check()).gating).toEqual(['invalid-image mirror.example.com/a:1.2 a.yaml:5']);
  await repo.run(['fix']);
  expect(repo.read('a.yaml')).toBe(`${widget('"1.20"')}---\n${widget('1.21')}`);
});
