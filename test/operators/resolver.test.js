import fc from 'fast-check';
import { expect, test } from 'vitest';
import { authorAt, contest } from '../../src/overrides/contest.ts';
import { resolveImages } from '../../src/overrides/resolve.ts';
import { substitute } from '../../src/overrides/variables.ts';

const SEEDED = { seed: 1, numRuns: 300 };
const VALUES = new Map(Object.entries({ A: 'quay.io/acme/app', EMPTY: '', NESTED: '${A}' }));
const valueOf = (name) => VALUES.get(name);

test.each([
  ['${A}:${B}', 'quay.io/acme/app:${B}'],
  ['$A $(A) $${A}', '$A $(A) ${A}'],
  ['${B:=1} ${B:-2} ${B=3} ${EMPTY:=4} ${A:=5}', '1 2 3 4 quay.io/acme/app'],
  ['${B:=${A}}', 'quay.io/acme/app'],
  ['${NESTED}', '${A}'],
  ['${A:8} ${A:0:4} ${#A}', 'acme/app quay 16'],
  [
    '${A/a/x} ${A//a/$&} ${A/#quay/ghcr} ${A/%app/db}',
    'quxy.io/acme/app qu$&y.io/$&cme/$&pp ghcr.io/acme/app quay.io/acme/db',
  ],
  ['${A#*/} ${A##*/} ${A%/*} ${A%%/*} ${A#quay.}', 'acme/app app quay.io/acme quay.io io/acme/app'],
  ['${A^} ${A^^}', 'Quay.io/acme/app QUAY.IO/ACME/APP'],
  ['${A#[a-z]}', '${A#[a-z]}'],
])('Flux turns %s into %s', (text, expected) => {
  expect(substitute(text, valueOf)).toBe(expected);
});

test('text with every reference escaped comes back as it was', () => {
  const text = fc.array(fc.constantFrom('${A}', '${B:=1}', '/', ':', 'a', '}')).map((parts) => parts.join(''));
  fc.assert(
    fc.property(
      text,
      (written) =>
        substitute(
          written.replaceAll('${', () => '$${'),
          valueOf,
        ) === written,
    ),
    SEEDED,
  );
});

test('each character of a resolved name is traced to the override or the input that has it', () => {
  const input = 'abcdefghijkl';
  const splice = fc.record({ start: fc.nat(8), length: fc.nat(4), size: fc.integer({ min: 1, max: 3 }) });
  fc.assert(
    fc.property(fc.array(splice, { minLength: 1, maxLength: 6 }), (splices) => {
      const overrides = splices.map(({ start, length, size }, index) => ({
        entry: { key: String(index) },
        rewrite: () => [{ start, end: start + length, text: String(index).repeat(size) }],
      }));
      const result = contest('operator', input, {}, overrides);
      const traced = [...result.output].map((_char, offset) => {
        const author = authorAt(result, offset);
        return typeof author === 'number' ? input[author] : author.override.entry.key;
      });
      expect(traced.join('')).toBe(result.output);
      expect(result.bids).toHaveLength(splices.length);
      expect(result.output).toContain('0');
    }),
    SEEDED,
  );
});

test('a resource of any shape is refused or gives its images, and never crashes', async () => {
  const words = `version registry override default config deployment workloads env envVars container name value ingress
    enabled manifests images image digest variant cni type imageTagMirrors source mirrors constructor`.split(/\s+/);
  const { node } = fc.letrec((tie) => ({
    node: fc.oneof(
      { maxDepth: 4 },
      fc.constantFrom(null, true, 1.2, '', '1.22', 'a.io/b:1', '${A}'),
      fc.array(tie('node'), { maxLength: 2 }),
      fc.dictionary(fc.constantFrom(...words), tie('node'), { maxKeys: 5 }),
    ),
  }));
  const target = { key: 't', dir: '.', spec: { kind: 'manifests' } };
  const policy = { overrides: [], variants: {}, variables: {}, operators: [] };
  const types = [
    ['operator.knative.dev', 'KnativeServing'],
    ['operator.knative.dev', 'KnativeEventing'],
    ['operator.tigera.io', 'Installation'],
    ['operator.tigera.io', 'ImageSet', 'calico-v3.32.1'],
    ['config.openshift.io', 'ImageTagMirrorSet'],
  ];
  await fc.assert(
    fc.asyncProperty(fc.tuple(...types.map(() => node)), async (specs) => {
      const claimed = types.map(([group, kind, name = 'default'], index) => ({
        group,
        kind,
        name,
        body: { spec: specs[index] },
      }));
      const { images, problems } = await resolveImages([{ target, slots: [], claimed, outcomes: [] }], policy);
      for (const kind of ['KnativeServing', 'KnativeEventing']) {
        const refused = problems.some(({ rule, subject }) => rule === 'render-failed' && subject.startsWith(kind));
        expect(images.some(({ slot }) => slot.resource.kind === kind)).toBe(!refused);
      }
    }),
    SEEDED,
  );
});
