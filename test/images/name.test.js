import fs from 'node:fs';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { joinName, normalize, parseName, registryOf, splitName } from '../../src/images/name.ts';
import { firstPlaceholder } from '../../src/images/placeholder.ts';

const DIGEST = `sha256:${'a'.repeat(64)}`;

// Each line has the verdict of ParseNormalizedNamed in distribution/reference 0.6.0, which the kubelet calls.
const vectors = fs
  .readFileSync(new URL('vectors.jsonl', import.meta.url), 'utf8')
  .trim()
  .split('\n')
  .map((line) => JSON.parse(line));

test("agrees with the kubelet's parser on every vector", () => {
  const verdicts = vectors.map(({ input }) => {
    const { valid, registry, path, tag = null, digest = null } = parseName(input);
    return valid ? { input, valid, registry, repository: path, tag, digest } : { input, valid };
  });
  expect(verdicts).toEqual(vectors);
});

test.each([
  ['', 'it is empty', ''],
  ['k8s.gcr.io/', 'registry but no image name', ''],
  ['k8s.gcr.io/:3.9', 'registry but no image name', ':3.9'],
  ['/app:1', 'registry is empty', '/app:1'],
  [':1', 'no image name', ':1'],
  ['quay.io//app', 'two slashes', '/app'],
  ['quay.io/acme/:1', 'ends in a slash', ':1'],
  ['quay.io/Acme/app', 'upper-case', 'Acme/app'],
  ['gcr.io/PROJECT_ID/app', 'PROJECT_ID has upper-case letters, and looks like a placeholder', 'PROJECT_ID/app'],
  ['gcr.io/@PROJECT@/app', '@PROJECT@ looks like a placeholder', '@PROJECT@/app'],
  ['<your registry>/app', '<your registry> looks like a placeholder', '<your registry>/app'],
  ['app:#{Build.Id}#', '#{Build.Id}# looks like a placeholder', '#{Build.Id}#'],
  ['app:%TAG%', '%TAG% looks like a placeholder', '%TAG%'],
  ['rancher/k3s:v1.31.4+k3s1', 'contains "+"', '+k3s1'],
  ['nginx:', 'tag is empty', ''],
  ['nginx:1:2', 'two tags', ':2'],
  ['quay.io/app:feature/x', 'tag contains "/"', '/x'],
  ['app:feature/x', 'cannot hold a slash', 'feature/x'],
  [`nginx:${DIGEST}`, 'digest is given as its tag', DIGEST],
  ['nginx@1.27', 'not a digest', '1.27'],
  ['nginx@sha256:abc', 'has 3 digits, and needs 64', 'sha256:abc'],
  ['https://quay.io/app', 'scheme https://', 'https://quay.io/app'],
  ['app:%!s(<nil>)', 'not set', '%!s(<nil>)'],
  ['app:%!s(float64=1.2)', 'not a string', '%!s(float64=1.2)'],
  ['app:<no value>', 'not set', '<no value>'],
  ['nginx:1\n', 'line break', '\n'],
  ['ngin\u0445', 'U+0445', '\u0445'],
])('says what is wrong with %j, and where', (image, reason, rest) => {
  const verdict = parseName(image);
  expect(verdict.reason).toContain(reason);
  expect(image.slice(verdict.offset)).toBe(rest);
});

test.each([
  ['redis:7', 'docker.io/library/redis:7', 'docker.io'],
  ['index.docker.io/acme/app', 'docker.io/acme/app', 'docker.io'],
  ['localhost:5000/app', 'localhost:5000/app', 'localhost:5000'],
  ['my_reg.io/app', 'my_reg.io/app', 'my_reg.io'],
  ['redis:${TAG}', 'docker.io/library/redis:${TAG}', 'docker.io'],
  ['acme/${NAME}', 'docker.io/acme/${NAME}', 'docker.io'],
  ['docker.io/${NAME}', 'docker.io/${NAME}', 'docker.io'],
  ['${registry:-a/b}/app', '${registry:-a/b}/app', '${registry:-a/b}'],
  ['$IMAGE:1', '$IMAGE:1', '$IMAGE'],
])('normalises %s', (image, full, registry) => {
  expect([normalize(image), registryOf(image)]).toEqual([full, registry]);
});

test.each([
  ['a.io/x:$TAG', '$TAG'],
  ['${A:-${B}}/x', '${A:-${B}}'],
  ['a.io/$(NAME):1', '$(NAME)'],
  ['{{ .Values.image }}:1', '{{ .Values.image }}'],
  ['${{ env.IMAGE }}', '${{ env.IMAGE }}'],
  ['ko://example.com/cmd/app', 'ko://example.com/cmd/app'],
  ['ENC[AES256_GCM,data:eA==,type:str]', 'ENC[AES256_GCM,data:eA==,type:str]'],
  ['a.io/x:${TAG', undefined],
  ['a.io/x:<no value>', undefined],
])('finds the placeholder in %s', (image, text) => {
  expect(firstPlaceholder(image)).toEqual(text && { text, offset: image.indexOf(text) });
});

describe('on any text', () => {
  const pieces = [...'aZ09./:@_-[]$ {}()\n', '${X}', '{{', '}}', 'docker.io/', 'localhost', DIGEST, '\uffff', '😀'];
  const names = fc.array(fc.constantFrom(...pieces), { maxLength: 12 }).map((list) => list.join(''));
  const holds = (property) => fc.assert(fc.property(names, property), { seed: 1, numRuns: 5000 });

  test('splitting loses nothing', () => holds((image) => void expect(joinName(splitName(image))).toBe(image)));

  test('normalising twice changes nothing', () =>
    holds((image) => void expect(normalize(normalize(image))).toBe(normalize(image))));

  test('a valid name means what its normal form means, and a fault lies within the name', () =>
    holds((image) => {
      const verdict = parseName(image);
      if (verdict.valid) expect(parseName(normalize(image))).toEqual(verdict);
      else expect(verdict.offset).toBeLessThanOrEqual(image.length);
    }));

  // A quadratic pattern would need hours for these.
  test.each(['a-', 'a.', 'a/', ':1', '${', '${{', '$(', '$(()', '{{', '{{{}', '%!(', '<path:', '1', '-'])(
    'a long run of %s gets a verdict',
    (unit) => expect(parseName(`${unit.repeat(200_000)}!/x`).valid).toBe(false),
  );
});
