import fs from 'node:fs';
import path from 'node:path';
import { stripVTControlCharacters } from 'node:util';
import Ajv from 'ajv-draft-04';
import addFormats from 'ajv-formats';
import { describe, expect, test } from 'vitest';
import { FORMATS, formatReport } from '../../src/report/formats.ts';
import { chart, pod } from '../support/fixtures.js';
import { makeRepo, ROOT } from '../support/repo.js';
import { commandsIn } from '../support/workflow.js';
import { finding, report } from './sample.js';

const POLICY = `allow: [mirror.example.com]
mirrors:
  - { from: quay.io, to: mirror.example.com }
exceptions:
  - { image: ghcr.io/acme/waived, reason: mirror request pending }
  - { image: ghcr.io/acme/gone, reason: was needed once, until: 2020-01-01 }
`;
const OLD = pod('old', 'redis:7', 'ghcr.io/acme/waived:1');
const WIDGET = '---\napiVersion: example.com/v1\nkind: Widget\nmetadata:\n  name: w\n';

/** A change with a new, an existing and a waived finding, a fix and an unseen kind. */
function changed() {
  const repo = makeRepo({ '.imagegate.yml': POLICY, 'k8s/my pods.yaml': OLD });
  const base = repo.git('rev-parse', 'HEAD');
  repo.commit({ ...chart('app'), 'k8s/my pods.yaml': `${OLD}---\n${pod('dns', 'k8s.gcr.io/')}${WIDGET}` });
  const print = async (format, options) => {
    const { exit, stdout } = await repo.run(['check', '--base', base, '--format', format], options);
    expect(exit).toBe(1);
    return stdout.replaceAll(base, 'f'.repeat(40)).replaceAll(base.slice(0, 7), 'f'.repeat(7));
  };
  return { repo, print };
}

/** Reports of version 1 can gain fields, but every field of this one must stay as it is. */
const VERSION_1 = JSON.parse(fs.readFileSync(new URL('version-1.json', import.meta.url), 'utf8'));
const WORDING = ['message', 'description'];

function withAnyWording(data) {
  if (Array.isArray(data)) return data.map(withAnyWording);
  if (typeof data !== 'object') return data;
  const fields = Object.entries(data);
  return Object.fromEntries(
    fields.map(([key, value]) => [key, WORDING.includes(key) ? expect.any(String) : withAnyWording(value)]),
  );
}

describe('json', () => {
  test('still has all that version 1 had, fingerprints included', async () => {
    expect(JSON.parse(await changed().print('json'))).toMatchObject(withAnyWording(VERSION_1));
  });

  test.each(FORMATS)('of version 1 can be shown as %s', async (format) => {
    expect(await formatReport(VERSION_1, format, { color: false, sourceLine: () => undefined })).toContain(
      'k8s.gcr.io/',
    );
  });
});

describe('text', () => {
  test('has new findings in full, the others in brief, and the verdict last', async () => {
    expect(await changed().print('text')).toMatchInlineSnapshot(`
      "error[unreplaced-registry] app/values.yaml:2:13
        quay.io/acme/app:1.0.0 comes from quay.io, which is not allowed (allowed: mirror.example.com).
        2 |   registry: quay.io
          |             ^
        affects: Pod/app in app
        see: app/values.yaml:3: image.repository gives acme/app
        see: app/values.yaml:4: image.tag gives 1.0.0
        see: app/templates/pod.yaml:8: this template uses the image
        fix: Set image.registry to mirror.example.com in app/values.yaml.
          app/values.yaml:2
          -   registry: quay.io
          +   registry: mirror.example.com

      error[invalid-image] k8s/my pods.yaml:19:14
        "k8s.gcr.io/" is not a valid image name: it has a registry but no image name.
        19 |       image: k8s.gcr.io/
           |              ^
        affects: Pod/dns in k8s

      Existing findings
        k8s/my pods.yaml:8 unreplaced-registry redis:7

      Waived findings
        k8s/my pods.yaml:10 unreplaced-registry ghcr.io/acme/waived:1 (mirror request pending)

      Image changes
        + k8s.gcr.io/
        + quay.io/acme/app:1.0.0

      Exceptions to review
        .imagegate.yml:6 ghcr.io/acme/gone expired on 2020-01-01 (was needed once)

      Not seen
        No image was found in these custom kinds, though their operators may pull some: Widget.example.com.
        Registries were not asked whether the images exist.

      Checked 4 images in 2 targets against fffffff. Not counted: 1 existing finding, 1 waived finding.
      imagegate failed: 2 new errors
      "
    `);
  });

  test('differs only in colour when it is coloured', async () => {
    const [colored, bare] = await Promise.all(
      [true, false].map((color) => formatReport(VERSION_1, 'text', { color, sourceLine: () => 'a line' })),
    );
    expect(colored).not.toBe(bare);
    expect(stripVTControlCharacters(colored)).toBe(bare);
  });

  const text = (fields, sourceLine) =>
    formatReport(report({ findings: [finding(fields)] }), 'text', { color: false, sourceLine });

  test('shows the part of a very long line that holds the image', async () => {
    const output = await text({ column: 5001 }, () => `${'x'.repeat(5000)}quay.io${'y'.repeat(5000)}`);
    const [, , line, caret] = output.split('\n');
    expect(line.length).toBeLessThan(220);
    expect(line.indexOf('quay.io')).toBe(caret.indexOf('^'));
  });

  test('leaves out the unchanged middle of a fix', async () => {
    const lines = ['old', 'a', 'b', 'c', 'd', 'e'];
    const change = { file: 'app.yaml', startLine: 1, endLine: 6, text: 'a\r\nb\r\nc\r\nd\r\ne\r\nnew\r\n' };
    const fix = { description: 'Move it.', edits: [], changes: [change] };
    expect(await text({ fix }, ({ line }) => lines[line - 1])).toContain('- old\n      a\n    …\n      e\n    + new\n');
  });
});

test.each(FORMATS)("%s shows no Secret's data beside a finding", async (format) => {
  const secret = { apiVersion: 'v1', kind: 'Secret', metadata: { name: 's' }, stringData: { key: 'hunter2' } };
  const containers = [{ name: 'app', image: 'quay.io/acme/app:1' }];
  const items = [secret, { apiVersion: 'v1', kind: 'Pod', metadata: { name: 'app' }, spec: { containers } }];
  const repo = makeRepo({
    '.imagegate.yml': POLICY,
    'all.json': JSON.stringify({ apiVersion: 'v1', kind: 'List', items }),
  });
  const { exit, stdout } = await repo.run(['check', '--format', format]);
  expect(exit).toBe(1);
  expect(stdout).not.toContain('hunter2');
});

describe('sarif', () => {
  const schema = path.join(ROOT, 'node_modules/@microsoft/jest-sarif/lib/schemas/sarif-2.1.0-rtm.5.json');

  test('is valid, and marks what is old or waived', async () => {
    const validate = addFormats(new Ajv({ strict: false, unicodeRegExp: false })).compile(
      JSON.parse(fs.readFileSync(schema, 'utf8')),
    );
    const log = JSON.parse(await changed().print('sarif'));
    validate(log);
    expect(validate.errors).toBeNull();

    const [{ results, tool }] = log.runs;
    expect(results.map(({ ruleIndex }) => tool.driver.rules[ruleIndex].id)).toEqual(
      results.map(({ ruleId }) => ruleId),
    );
    expect(results).toMatchObject([
      { baselineState: 'new', suppressions: [], fixes: [{ artifactChanges: [{ replacements: [{}] }] }] },
      { locations: [{ physicalLocation: { artifactLocation: { uri: 'k8s/my%20pods.yaml' } } }] },
      { baselineState: 'unchanged' },
      { suppressions: [{ justification: 'mirror request pending' }] },
    ]);
  });

  test('has a fingerprint of its own for each result, which stays when lines move', async () => {
    const { repo, print } = changed();
    const fingerprints = async () =>
      JSON.parse(await print('sarif')).runs[0].results.map(
        (result) => result.partialFingerprints.primaryLocationLineHash,
      );
    const before = await fingerprints();
    repo.write({ 'k8s/my pods.yaml': `# Lines move.\n${repo.read('k8s/my pods.yaml')}` });
    expect(new Set(before).size).toBe(4);
    expect(await fingerprints()).toEqual(before);
  });
});

test('github has a command for each new finding', async () => {
  expect(commandsIn(await changed().print('github'))).toMatchObject([
    { name: 'error', title: 'imagegate: unreplaced-registry', file: 'app/values.yaml', line: '2', col: '13' },
    { name: 'error', title: 'imagegate: invalid-image', file: 'k8s/my pods.yaml', line: '19' },
  ]);
});

test('markdown has the verdict first, then the findings with their fixes', async () => {
  expect(await changed().print('markdown')).toMatch(
    /^## ❌ imagegate failed: 2 new errors\n[^]*```diff\n- {3}registry: quay.io\n\+ {3}registry: mirror.example.com\n```/,
  );
});
