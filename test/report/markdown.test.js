import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { formatMarkdown } from '../../src/report/markdown/markdown.ts';
import { prose } from '../../src/report/markdown/syntax.ts';
import { finding, image, report, toHtml } from './sample.js';

const view = { sourceLine: () => undefined };
const rowsOf = (markdown) => markdown.split('\n').filter((line) => line.startsWith('| `'));

test('names and keys in a sentence become code, and its words and punctuation stay', () => {
  expect(prose('Set spec.image (now "quay.io/a:1") to `b c`, as queue-proxy isn\'t moved.')).toBe(
    "Set `spec.image` (now `quay.io/a:1`) to `b c`, as queue-proxy isn't moved.",
  );
});

test("a tool's message of several lines keeps its shape", () => {
  const findings = [finding({ message: 'Helm failed:\n  in a.yaml\n    line 2' })];
  expect(toHtml(formatMarkdown(report({ findings }), view))).toContain('>  in a.yaml\n    line 2\n</code></pre>');
});

test('a page of any size limit keeps within it, shows or counts each finding, and keeps every section', () => {
  const property = fc.property(fc.nat(120), fc.integer({ min: 2500, max: 20_000 }), (count, bytes) => {
    const findings = Array.from({ length: count }, (_, line) => finding({ line, message: 'Größe. '.repeat(line) }));
    const imageChanges = [{ to: 'quay.io/added:1', resources: [] }];
    const page = formatMarkdown(report({ findings, imageChanges, verified: false }), view, { bytes, rest: 'See it.' });
    const leftOut = [...page.matchAll(/Left out for size: (\d+) finding/g)].reduce((sum, [, n]) => sum + Number(n), 0);

    expect(Buffer.byteLength(page)).toBeLessThanOrEqual(bytes);
    expect(page.split('`app.yaml:').length - 1 + leftOut).toBe(count);
    expect(page).toMatch(/### Image changes[^]*Not seen/);
  });
  fc.assert(property, { seed: 1 });
});

describe('the table of variants', () => {
  const run = (variant, resource, container, name) => image(name, { variant, target: variant, resource, container });

  test('has a row for a component whatever its workload is called, and marks the image that fell back', () => {
    const images = [
      run('community', 'Deployment/oss/api', 'api', 'quay.io/oss/api:1'),
      run('community', 'Deployment/oss/web', 'web', 'quay.io/oss/web:1'),
      run('enterprise', 'Deployment/ent/ent-api', 'api', 'quay.io/ent/api:1'),
      run('enterprise', 'Deployment/ent/ent-web', 'web', 'quay.io/oss/web:1'),
      run('enterprise', 'Deployment/ent/ent-sso', 'sso', 'quay.io/ent/sso:1'),
    ];
    const findings = [finding({ image: 'quay.io/oss/web:1', targets: ['enterprise'] })];
    expect(rowsOf(formatMarkdown(report({ images, findings }), view))).toEqual([
      '| `api` | `quay.io/oss/api:1` | `quay.io/ent/api:1` |',
      '| `sso` | – | `quay.io/ent/sso:1` |',
      '| `web` | `quay.io/oss/web:1` | ❌ `quay.io/oss/web:1` |',
    ]);
  });

  test('tells containers of one name apart by their workloads', () => {
    const images = [run('a', 'Job/x/one', 'main', 'one:1'), run('a', 'Job/x/two', 'main', 'two:1')];
    expect(rowsOf(formatMarkdown(report({ images }), view))).toEqual([
      '| `Job/one main` | `one:1` |',
      '| `Job/two main` | `two:1` |',
    ]);
  });

  test('is split when it would be too wide, and absent without variants', () => {
    const images = [...'abcde'].map((variant) => run(variant, 'Pod/app', 'app', `${variant}:1`));
    expect(rowsOf(formatMarkdown(report({ images }), view)).at(-1)).toBe('| `app` | `e:1` |');
    expect(formatMarkdown(report({ images: [image('a:1')] }), view)).not.toContain('variant');
  });
});
