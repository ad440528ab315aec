import fs from 'node:fs';
import path from 'node:path';
import { describe, expect, test } from 'vitest';
import { parse } from 'yaml';
import { chart, MIRROR_POLICY, pod } from '../support/fixtures.js';
import { makeRepo, ROOT, tempDir } from '../support/repo.js';
import { registry } from '../support/servers.js';
import { checkout, CLEAN, GOOD, pullRequest, runAction } from '../support/workflow.js';

const BAD = 'quay.io/acme/app:1';
const readJson = (file) => JSON.parse(fs.readFileSync(file, 'utf8'));
const many = (count, name) => Array.from({ length: count }, (_, index) => name(index));

describe('annotations', () => {
  test("are on the head's lines when main has moved them", async () => {
    const pull = pullRequest(
      CLEAN,
      { 'app.yaml': pod('app', GOOD, BAD) },
      { 'app.yaml': `# Three\n# more\n# lines\n${pod('app', GOOD)}` },
    );
    const { marks, stdout } = await pull.run();
    expect(stdout).toContain('app.yaml:13');
    expect(marks).toEqual(['error app.yaml:10']);
  });

  test('are on the change when the finding is in a file that it leaves alone', async () => {
    const policy = 'allow: [mirror.example.com]\ntargets:\n  - { chart: app, values: [prod.yaml] }\n';
    const pull = pullRequest(
      { '.imagegate.yml': policy, ...chart('app'), 'prod.yaml': 'a: 1\nimage:\n  registry: mirror.example.com\n' },
      { 'prod.yaml': 'a: 1\n' },
    );
    const { annotations } = await pull.run();
    expect(annotations).toMatchObject([{ file: 'prod.yaml', message: expect.stringContaining('app/values.yaml:2') }]);
  });

  test('stay within ten of a level, worst first, and the summary has the rest', async () => {
    const images = many(25, (index) => `quay.io/acme/app${index}:1`);
    const repo = makeRepo({
      '.imagegate.yml': 'allow: [mirror.example.com]\nrules: { mutable-tag: warning }\n',
      'a.yaml': pod('a', ...many(10, (index) => `mirror.example.com/app${index}:latest`)),
      'b.yaml': pod('b', ...images),
    });
    const { annotations, remarks, summary } = await runAction(repo, 'schedule');
    expect(annotations.map(({ name }) => name)).toEqual([...many(10, () => 'error'), ...many(10, () => 'warning')]);
    expect(remarks).toEqual(['error: The job summary lists 16 more errors.']);
    for (const image of images) expect(summary).toContain(image);
  });
});

describe('a change to the policy', () => {
  const loosening = () =>
    pullRequest(CLEAN, { '.imagegate.yml': 'allow: [mirror.example.com, quay.io]\n', 'app.yaml': pod('app', BAD) });

  test('cannot approve itself', async () => {
    expect((await loosening().run({ labels: ['approved'] })).marks).toEqual(['error app.yaml:8']);
  });

  test.each([
    [{ labels: ['imagegate-approved'] }, 'the label imagegate-approved'],
    [{ inputs: { 'policy-from': 'head' } }, 'the input policy-from'],
  ])('counts at once with %o, and the summary says why', async (options, reason) => {
    const { exit, summary } = await loosening().run(options);
    expect(exit).toBe(0);
    expect(summary).toContain(reason);
  });
});

describe('inputs and outputs', () => {
  const files = { 'a/pod.yaml': pod('a', BAD), 'b/pod.yaml': pod('b', 'ghcr.io/acme/b:1') };

  test.each([
    [{ allow: 'quay.io' }, 1, ['error b/pod.yaml:8']],
    [{ allow: 'quay.io\nghcr.io/acme' }, 0, []],
    [{ allow: 'example.com, {quay,ghcr}.io' }, 0, []],
    [{ allow: 'example.com', paths: 'a' }, 1, ['error a/pod.yaml:8']],
    [{ allow: 'example.com', 'working-directory': 'b', paths: '.' }, 1, ['error b/pod.yaml:8']],
    [{ config: 'ci/policy.yml', 'fail-on': 'never' }, 0, ['error a/pod.yaml:8']],
  ])('%o', async (inputs, exit, marks) => {
    const repo = makeRepo({ ...files, 'ci/policy.yml': 'allow: [ghcr.io]\n' });
    expect(await runAction(repo, 'schedule', { inputs })).toMatchObject({ exit, marks });
  });

  test.each([
    [{ 'fail-on': 'always' }, 'error, warning, never'],
    [{ verify: 'yes' }, 'true, false'],
    [{ shard: '5/4' }, '5/4'],
    [{ shard: '1/2', merge: 'reports' }, 'not both'],
    [{ merge: 'reports' }, 'holds no report'],
    [{ 'working-directory': 'absent' }, 'absent does not exist'],
    [{ 'report-file': 'app.yaml/report.json' }, 'cannot be written'],
  ])('%o gives no verdict', async (inputs, reason) => {
    const { exit, remarks } = await runAction(makeRepo(CLEAN), 'schedule', { inputs });
    expect(exit).toBe(2);
    expect(remarks.join()).toContain(reason);
  });

  test('a working directory with a policy of its own is checked alone, by that policy', async () => {
    const repo = makeRepo({
      'team/.imagegate.yml': 'allow: [example.com]\n',
      'team/pod.yaml': pod('team', 'redis'),
      'pod.yaml': pod('other', 'mongo'),
    });
    const inputs = { 'working-directory': 'team' };
    expect(await runAction(repo, 'schedule', { inputs })).toMatchObject({ exit: 1, marks: ['error team/pod.yaml:8'] });
    expect((await repo.check()).report.notes).toEqual([expect.stringContaining('team/.imagegate.yml was not used')]);
  });

  test('verify asks the registry', async () => {
    const { host, addImage } = await registry();
    await addImage('there:1');
    const repo = makeRepo({ 'pod.yaml': pod('app', `${host}/there:1`, `${host}/absent:1`) });
    const { annotations } = await runAction(repo, 'schedule', { inputs: { allow: host, verify: true } });
    expect(annotations).toMatchObject([{ title: 'imagegate: missing-image', line: '10' }]);
  });

  test('with no checkout, the step asks for one', async () => {
    const { exit, remarks } = await runAction({ dir: tempDir(), env: {} }, 'push', { inputs: { base: 'main' } });
    expect(exit).toBe(2);
    expect(remarks.join()).toContain('Run actions/checkout');
  });

  test("the report is the command's, and every declared output is set", async () => {
    const pull = pullRequest({ ...CLEAN, 'b.yaml': pod('b', GOOD) }, { 'app.yaml': pod('app', BAD) });
    const inputs = { 'report-file': path.join(tempDir(), 'new/report.json'), 'sarif-file': 'out.sarif' };
    const { outputs, summary } = await pull.run({ inputs });
    const declared = parse(fs.readFileSync(path.join(ROOT, 'action.yml'), 'utf8')).outputs;

    expect(Object.keys(outputs).toSorted()).toEqual(Object.keys(declared).toSorted());
    expect(readJson(outputs['report-file'])).toEqual((await pull.origin.check(['--base', 'main'])).report);
    expect(readJson(outputs['sarif-file']).runs[0].results).toMatchObject([{ ruleId: 'unreplaced-registry' }]);
    expect(JSON.parse(outputs.images)).toEqual([GOOD, BAD]);
    expect(JSON.parse(outputs['new-images'])).toEqual([BAD]);
    expect(summary).toContain(`https://git.example.com/acme/deploy/blob/${pull.merge}/app.yaml#L8`);
  });

  test('a report file replaces a symbolic link of that name, and does not follow it', async () => {
    const repo = makeRepo(CLEAN);
    const outside = path.join(repo.home, 'outside');
    fs.writeFileSync(outside, 'kept');
    fs.symlinkSync(outside, path.join(repo.dir, 'report.out'));
    await runAction(repo, 'schedule', { inputs: { 'report-file': 'report.out' } });
    expect(fs.readFileSync(outside, 'utf8')).toBe('kept');
    expect(JSON.parse(repo.read('report.out')).passed).toBe(true);
  });
});

test('shards are annotated once, by the step that merges them, which needs them all', async () => {
  const added = Object.fromEntries(many(4, (index) => [`app${index}/pod.yaml`, pod(`app${index}`, `${BAD}${index}`)]));
  const pull = pullRequest(MIRROR_POLICY, added);
  const clone = checkout(pull.origin, pull.merge);
  const merge = tempDir();
  const shard = (index) =>
    pull.run({ clone, inputs: { shard: `${index}/2`, 'fail-on': 'never', 'report-file': `${merge}/${index}/r.json` } });

  expect(await shard(1)).toMatchObject({ exit: 0, annotations: [], summary: '' });
  expect((await pull.run({ inputs: { merge } })).exit).toBe(2);
  await shard(2);
  const merged = await pull.run({ inputs: { merge, 'fail-on': 'error' } });
  const whole = await pull.run({ clone });
  expect(whole.marks).toHaveLength(4);
  expect(merged).toMatchObject({ exit: 1, marks: whole.marks, summary: whole.summary });
});
