import { expect, test } from 'vitest';
import { APP_IMAGE, pod } from '../support/fixtures.js';
import { findingOf, MIRRORED, release, watchHelm } from './support.js';

const TEMPLATE = 'templates/pod.yaml';
const HEADER = '{{/* a\ncomment */}}\n{{- if false }}\nskipped: true\n{{- end }}\n';
const withLines = (lines) => HEADER + pod('app', APP_IMAGE) + lines;

async function failure(files, values = '') {
  const { file, line } = findingOf(await release(files, values).check(), 'render-failed');
  return `${file.replace('charts/app/', '')}:${line}`;
}

test.each([
  ['a line that is indented too far', withLines('      tty: true\n       stdin: true\n'), 15],
  [
    'the first line of a block, which YAML refuses only at the next',
    withLines('      a:\n         b: 1\n        c: 2\n'),
    15,
  ],
  ['a tab', withLines('\ttty: true\n'), 14],
  [
    'the second of two lines that look alike',
    withLines('      tty: true\n    - name: b\n      image: b\n       tty: true\n'),
    17,
  ],
  ['a line of a later document', `${pod('a', 'a')}---\n${withLines('     tty: true\n')}`, 23],
  [
    'the action that indents a block wrongly',
    withLines('      env:\n        {{- toYaml .Values.image | nindent 5 }}\n'),
    15,
  ],
  ['a name whose tag no key gives', withLines('    - name: b\n      image: b:{{ .Values.typo }}\n'), 15],
])('output that is no YAML lands on %s', async (_, template, line) => {
  expect(await failure({ [TEMPLATE]: template })).toBe(`${TEMPLATE}:${line}`);
});

test('a resource that a helper prints lands in the helper', async () => {
  const files = {
    [TEMPLATE]: '{{ include "pod" . }}',
    'templates/_pod.tpl': `{{ define "pod" }}\n${pod('a', 'a')}       tty: true\n{{ end }}`,
  };
  expect(await failure(files)).toBe('templates/_pod.tpl:10');
});

test.each([
  ['a colon at its end', 'image:\n  tag: "v1:"\n', 2],
  ['a sign that YAML reserves', 'note: "a: b"\nimage:\n  registry: "@mirror"\n', 3],
  ['an empty tag in a list', 'sidecars:\n  - repository: b\n    tag: v1\n  - repository: c\n    tag: ""\n', 5],
])('a value that breaks the output with %s is named', async (_, values, line) => {
  const sidecars =
    '{{- range .Values.sidecars }}\n    - name: s\n      image: {{ .repository }}:{{ .tag }}\n{{- end }}\n';
  expect(await failure({ [TEMPLATE]: pod('app', APP_IMAGE.slice(1, -1)) + sidecars }, values)).toBe(
    `prod.yaml:${line}`,
  );
});

test('the place comes from the cache too', async () => {
  const { env, renders } = watchHelm();
  const repo = release({ [TEMPLATE]: withLines('     tty: true\n') }, MIRRORED);
  const first = await repo.check([], { env });
  expect(renders()).toBe(2);
  expect((await repo.check([], { env })).stdout).toBe(first.stdout);
  expect(renders()).toBe(0);
});
