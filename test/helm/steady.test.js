import { expect, test } from 'vitest';
import { APP_IMAGE, chart, MIRROR_POLICY, pod } from '../support/fixtures.js';
import { makeRepo, tempDir } from '../support/repo.js';
import { helmRelease, MIRRORED, release, watchHelm } from './support.js';

const RANDOM = '{{ randAlphaNum 8 | lower }}';
const named = (name, before = '') => ({ 'templates/pod.yaml': before + pod(name, APP_IMAGE) });

async function resourcesOf(repo) {
  const [first, second] = [await repo.check(), await repo.check([], { env: { XDG_CACHE_HOME: tempDir() } })];
  expect(second.stdout).toBe(first.stdout);
  return first.report.images.map(({ resource, container }) => `${resource} ${container}`);
}

test.each([
  ['a call', named(`a-${RANDOM}`), '', 'Pod/a-xxxxxxxx c0'],
  ['the time', named('a-{{ now | date "20060102" }}'), '', 'Pod/a-20000101 c0'],
  ['a variable', named('a-{{ $id }}', '{{ $id := uuidv4 | trunc 4 }}\n'), '', 'Pod/a-0000 c0'],
  [
    'helpers',
    {
      ...named('{{ include "name" . }}'),
      'templates/_a.tpl':
        '{{ define "name" }}a-{{ include "id" . }}{{ end }}{{ define "id" }}{{ 9 | randNumeric }}{{ end }}',
    },
    '',
    'Pod/a-111111111 c0',
  ],
  ['a value', named('{{ tpl .Values.jobName . }}'), `jobName: "a-${RANDOM}"\n`, 'Pod/a-xxxxxxxx c0'],
  ['a container', { 'templates/pod.yaml': pod('a', APP_IMAGE).replace('c0', RANDOM) }, '', 'Pod/a xxxxxxxx'],
])('a name that varies through %s is reported the same in every run', async (_, files, values, expected) => {
  expect(await resourcesOf(release(files, values))).toEqual([expected]);
});

test('random names stay apart behind a post-renderer', async () => {
  const files = { 'templates/pod.yaml': `{{ range until 2 }}\n---\n${pod(`a-${RANDOM}`, 'quay.io/a:1')}{{ end }}` };
  const flux = helmRelease('postRenderers: [{kustomize: {images: [{name: quay.io/a, newTag: v2}]}}]\n');
  const resources = await resourcesOf(makeRepo({ ...MIRROR_POLICY, ...chart('charts/app', files), 'flux.yaml': flux }));
  expect(resources.map((text) => text.split('/').at(-1)).toSorted()).toEqual(['a-xxxxxxxx c0', 'a-xxxxxxxx-2 c0']);
});

test('random text that is in no name costs no render', async () => {
  const { env, renders } = watchHelm();
  const annotated = pod('app', APP_IMAGE).replace('\nspec', `\n  annotations:\n    roll: a${RANDOM}\nspec`);
  expect((await release({ 'templates/pod.yaml': annotated }, MIRRORED).check([], { env })).exit).toBe(0);
  expect(renders()).toBe(2);
});
