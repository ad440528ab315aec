import fc from 'fast-check';
import { expect, test } from 'vitest';
import { findImages } from '../../src/images/find.ts';
import { valueAt } from '../../src/model/resource.ts';

const KEYS = (
  'image images containers template spec env args name value default params repository registry hub tag version ' +
  'digest global base volumes reference enabled annotations kind constructor __proto__ A_IMAGE'
).split(' ');
const BITS = [
  ...'a/:@.=,-#"\'[]{}$ \n',
  ...'quay.io/|acme/app|:1.0|image: |--image=|  |- |$(params.a)|$(a)|${A}|{{ a }}|&a |*a'.split('|'),
];

const key = fc.constantFrom(...KEYS);
const text = fc.array(fc.constantFrom(...BITS), { maxLength: 8 }).map((bits) => bits.join(''));
const { node } = fc.letrec((tie) => ({
  node: fc.oneof(
    { maxDepth: 5 },
    text,
    fc.constantFrom(null, true, 1.5),
    fc.array(tie('node'), { maxLength: 3 }),
    fc.dictionary(key, tie('node'), { maxKeys: 5 }),
    tie('node').map((value) => JSON.stringify(value)),
  ),
}));
const resourceOf = (body, group = 'example.com') => ({ group, kind: 'Widget', name: 'w', body });

test('any resource is searched without an error, and each part of a name leads to a field', () => {
  let images = 0;
  const property = (body, group, path, image) => {
    const before = JSON.stringify(body);
    const found = findImages(resourceOf(body, group), [{ kind: 'Widget', path: path.join('.'), image }]);
    for (const { image: name, parts } of found) {
      images += 1;
      expect(parts).not.toEqual([]);
      for (const part of parts) {
        expect(name).toContain(part.text);
        expect(valueAt(body, part.path)).not.toBeUndefined();
      }
    }
    expect(JSON.stringify(body)).toBe(before);
  };
  const path = fc.array(fc.constantFrom('*', ...KEYS), { minLength: 1, maxLength: 3 });
  fc.assert(fc.property(fc.dictionary(key, node), fc.constantFrom('', 'example.com'), path, fc.boolean(), property), {
    seed: Number(process.env.FUZZ_SEED ?? 1),
    numRuns: Number(process.env.FUZZ_RUNS ?? 3000),
  });
  expect(images).toBeGreaterThan(100);
});

test('a name is found at its offset, however deeply it is embedded', () => {
  const wrappers = fc.constantFrom(
    (inner) => `# quay.io/acme/old:1\nconfig: |\n${inner.replace(/^/gm, '    ')}\n`,
    (inner) => JSON.stringify({ config: inner }),
  );
  fc.assert(
    fc.property(fc.array(wrappers, { maxLength: 3 }), (list) => {
      const config = list.reduce((inner, wrap) => wrap(inner), 'image: quay.io/acme/app:1\n');
      const [{ parts }] = findImages(resourceOf({ config }), []);
      expect(parts).toEqual([
        { text: 'quay.io/acme/app:1', path: ['config'], offset: config.indexOf('quay.io/acme/app') },
      ]);
    }),
    { seed: 1 },
  );
});

// A quadratic pattern would need many minutes for each of these.
test.each([
  ...BITS,
  'a ',
  'a=',
  '-a ',
  'a: ',
  '<a',
  '${',
  '$(',
  '{{',
  '%!s(',
  '#\n',
  'a.image',
  ' a.io/a',
  'image',
  ' a.io/a:1',
  'Ab',
])('a long run of %j is searched to its end', (unit) => {
  const run = `${unit.repeat(200_000 / unit.length)}\nimage: quay.io/acme/last:1`;
  const body = { [run]: 'a', file: run, images: run, args: [run], steps: [{ image: run }], last: { image: 'end:1' } };
  expect(findImages(resourceOf(body), []).at(-1).image).toBe('end:1');
});
