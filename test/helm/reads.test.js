import fc from 'fast-check';
import { expect, test } from 'vitest';
import { surveyReads } from '../../src/probe/helm/reads/survey.ts';
import { marksIn, withMarker, withoutMarkers } from '../../src/probe/markers.ts';
import { parseKey } from '../../src/render/helm/assignment.ts';
import { loadChart } from '../../src/render/helm/load.ts';
import { memoryTree } from '../../src/repo/trees.ts';

const SEEDED = { seed: 7, numRuns: 200 };

/** The paths that a template could print, with `*` for any key. */
async function printed(template) {
  const files = { 'Chart.yaml': 'name: app', 'templates/a.yaml': template };
  const tree = memoryTree(new Map(Object.entries(files).map(([name, text]) => [name, Buffer.from(text)])));
  const reads = surveyReads(await loadChart(tree, '.', {}), []);
  return reads?.whole.map((path) => path.join('.').replaceAll('\0', '*')).toSorted();
}

test.each([
  ['{{ .Values.a.b }} {{- $.Values.c | quote -}}', ['a.b', 'c']],
  ['{{ with .Values.a }}{{ .b }}{{ else }}{{ .Values.c }}{{ end }}{{ .Values.d }}', ['a.b', 'c', 'd']],
  ['{{ if .Values.x }}{{ else with .Values.a }}{{ .b }}{{ end }}{{ .Values.c }}', ['a.b', 'c']],
  [
    '{{ range $key, $job := .Values.jobs }}{{ $key }}{{ $job.image }}{{ .tag }}{{ end }}',
    ['jobs.*.image', 'jobs.*.tag'],
  ],
  ['{{ $i := .Values.a }}{{ if true }}{{ $i = .Values.b }}{{ end }}{{ $i.tag }}', ['a.tag', 'b.tag']],
  ['{{ (.Values.a | default .Values.b).tag }}', ['a.tag', 'b.tag']],
  ['{{ index .Values "a-b" "c" }}{{ dig "d" "e" "none" .Values }}', ['a-b.c', 'd.e']],
  ['{{ define "i" }}{{ .root.tag }}{{ end }}{{ include "i" (dict "root" .Values.a "other" .Values.b) }}', ['a.tag']],
  ['{{ define "i" }}{{ (index . 0).Values.a }}{{ index . 1 }}{{ end }}{{ template "i" list . "x" }}', ['a']],
  ['{{ define "x.i" }}{{ .tag }}{{ end }}{{ include (printf "%s.i" .Chart.Name) .Values.a }}', ['a.tag']],
  ['{{ range list "a" "b" }}{{ (get $.Values .).tag }}{{ end }}', ['a.tag', 'b.tag']],
  ['{{ $d := dict }}{{ $_ := set $d "i" .Values.a }}{{ $d.i.tag }}', ['a']],
  ['{{ toYaml .Values | sha256sum }}{{/* .Values.a }} */}}{{ "}} .Values.b" }}', []],
  ['{{ someday .Values.a }}', ['a']],
])('%s prints %j', async (template, paths) => {
  expect(await printed(template)).toEqual(paths);
});

test('a helper that calls itself ends, and covers all below its argument', async () => {
  const paths = await printed(
    '{{ define "r" }}{{ range . }}{{ include "r" . }}{{ end }}{{ end }}{{ include "r" .Values.a }}',
  );
  expect(paths).toEqual([expect.stringMatching(/^a(\.\*)+$/)]);
});

test('a list that is joined to itself again and again is still followed', async () => {
  const doubling = '{{ $l = concat $l $l }}'.repeat(60);
  expect(await printed(`{{ $l := list .Values.a }}${doubling}{{ range $l }}{{ .tag }}{{ end }}`)).toEqual(['a.tag']);
});

test('templates whose paths multiply without end may print anything', async () => {
  const keys = '(first (list "a" "b" "c" "d")) '.repeat(12);
  expect(await printed(`{{ index .Values ${keys}}}`)).toEqual(['']);
});

test('any text can be surveyed, and an action before it still counts', async () => {
  const tokens = '{{ }} {{- -}} ( ) | := = , " ` /* */ if else end with range define include $x . .Values.b dict'.split(
    ' ',
  );
  const noise = fc.array(fc.constantFrom(...tokens), { maxLength: 40 });
  const property = fc.asyncProperty(noise, async (words) => {
    expect(await printed(`{{ .Values.a }}${words.join(' ')}`)).toContain('a');
  });
  await fc.assert(property, SEEDED);
});

test('a marker is found where it was put, and leaves no trace', () => {
  const value = fc.stringMatching(/^[a-y\d./:@-]{0,30}[a-y\d]$/);
  const property = fc.property(value, fc.constantFrom('', '/'), fc.nat(9999), (stem, end, id) => {
    const text = `x=${withMarker(stem + end, id)}:1`;
    expect(withoutMarkers(text)).toBe(`x=${stem}${end}:1`);
    expect(marksIn(text)).toEqual([{ id, end: stem.length + 2 }]);
  });
  fc.assert(property, SEEDED);
});

test("--set keys are read in Helm's syntax", () => {
  expect(parseKey('a.b[10].c\\.d[0][1]')).toEqual(['a', 'b', 10, 'c.d', 0, 1]);
});
