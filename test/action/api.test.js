import { describe, expect, test } from 'vitest';
import { chart, MIRROR_POLICY, pod } from '../support/fixtures.js';
import { gitHub } from '../support/github.js';
import { makeRepo } from '../support/repo.js';
import { CLEAN, GOOD, pullRequest, runAction } from '../support/workflow.js';

const BAD = 'quay.io/acme/app:1';
const failing = () => pullRequest(CLEAN, { 'app.yaml': pod('app', BAD) });
const comment = (pull, api, inputs) => pull.run({ inputs: { comment: true, ...inputs }, env: api.env });
const manyImages = (count) => Array.from({ length: count }, (_, index) => `quay.io/acme/app${index}:1`);

describe('the comment', () => {
  test('is made once and updated in place, on whatever page it is', async () => {
    const [pull, api] = [failing(), await gitHub()];
    for (let count = 0; count < 230; count++) api.add('comments', { body: 'Looks good.' }, 'reviewer');
    await comment(pull, api);
    const own = api.comments.at(-1);
    expect(own.body).toContain('failed: 1 new error');
    expect(own.body).toContain(`| Changed | \`${GOOD}\`<br>→ \`${BAD}\``);

    pull.push({ 'app.yaml': pod('app', GOOD) });
    expect((await comment(pull, api)).exit).toBe(0);
    expect(api.comments).toHaveLength(231);
    expect(own.body).toContain('passed: no new findings');

    pull.push({ '.imagegate.yml': 'alow: []\n' });
    expect((await comment(pull, api)).exit).toBe(2);
    expect(own.body).toContain('no verdict');
  });

  test.each(['github-actions[bot]', 'deploy-app[bot]'])("of %s is told from another's copy of it", async (login) => {
    const [pull, api] = [failing(), await gitHub({ login })];
    await comment(pull, api);
    const copies = ['someone', 'other-app[bot]'].map((author) =>
      api.add('comments', { body: api.comments[0].body }, author),
    );
    api.comments.reverse();
    pull.push({ 'app.yaml': pod('app', GOOD) });
    await comment(pull, api);
    expect(api.comments.map(({ body }) => body.includes('passed'))).toEqual([...copies.map(() => false), true]);
  });

  test('is kept apart for steps that check different paths', async () => {
    const [pull, api] = [failing(), await gitHub()];
    await comment(pull, api);
    await comment(pull, api, { paths: 'app.yaml' });
    expect(api.comments).toHaveLength(2);
  });

  test('is not made for a change that has nothing to do with images', async () => {
    const api = await gitHub();
    expect((await comment(pullRequest(CLEAN, { 'README.md': 'Hello.\n' }), api)).exit).toBe(0);
    expect(api.writes()).toEqual([]);
  });

  test.each([{ comment: false }, { offline: true }])('costs no request with %o', async (inputs) => {
    const api = await gitHub();
    expect((await comment(failing(), api, inputs)).exit).toBe(1);
    expect(api.requests).toEqual([]);
  });

  test('stays within the size limit, and says what it left out', async () => {
    const api = await gitHub();
    await comment(pullRequest(CLEAN, { 'many.yaml': pod('many', ...manyImages(400)) }), api);
    expect(api.comments[0].body).toMatch(/Left out for size: \d+ findings[^]*### Image changes[^]*Not seen/);
  });
});

describe('trouble with the API', () => {
  const inAnHour = String(Math.round(Date.now() / 1000) + 3600);

  test.each([
    ['a read-only token', ({ method }) => (method === 'GET' ? undefined : { status: 403 }), 'pull-requests: write'],
    ['a long rate limit', () => ({ status: 429, headers: { 'retry-after': '600' } }), 'rate limit'],
    ['an endless rate limit', () => ({ status: 429, headers: { 'retry-after': '0' } }), 'rate limit'],
    [
      'a spent quota',
      () => ({ status: 403, headers: { 'x-ratelimit-remaining': '0', 'x-ratelimit-reset': inAnHour } }),
      'rate limit',
    ],
    ['an outage', () => ({ status: 503 }), '503'],
    ['a lost connection', () => 'hang up', 'request to GitHub failed'],
  ])('%s is a warning, and changes neither verdict', async (_, interfere, reason) => {
    const api = Object.assign(await gitHub(), { interfere });
    const passing = pullRequest(CLEAN, { 'app.yaml': pod('app', `${GOOD}.1`) });
    const results = await Promise.all([comment(passing, api), comment(failing(), api)]);
    expect(results.map(({ exit }) => exit)).toEqual([0, 1]);
    for (const { remarks } of results) expect(remarks).toEqual([expect.stringMatching(`^warning: .*${reason}`)]);
  });

  test('a short rate limit and a passing outage are waited out', async () => {
    const answers = [{ status: 502 }, undefined, { status: 429, headers: { 'retry-after': '0' } }];
    const api = Object.assign(await gitHub(), { interfere: () => answers.shift() });
    expect((await comment(failing(), api)).remarks).toEqual([]);
    expect(api.comments).toHaveLength(1);
  });

  test('a new comment is not sent again after a server error, which may have stored it', async () => {
    const api = await gitHub();
    api.interfere = ({ method }) => (method === 'POST' ? { status: 502 } : undefined);
    await comment(failing(), api);
    expect(api.writes()).toHaveLength(1);
  });
});

describe('suggestions', () => {
  const policy = {
    '.imagegate.yml': `${MIRROR_POLICY['.imagegate.yml']}mirrors:\n  - { from: quay.io, to: mirror.example.com }\n`,
  };

  test("sit on the head's lines, and are made once", async () => {
    const pull = pullRequest(
      { ...CLEAN, ...policy },
      { 'app.yaml': pod('app', GOOD, BAD) },
      { 'app.yaml': `# One more line\n${pod('app', GOOD)}` },
    );
    const api = await gitHub();
    await comment(pull, api);
    await comment(pull, api);
    expect(api.reviewComments).toMatchObject([{ path: 'app.yaml', line: 10, side: 'RIGHT', commit_id: pull.head }]);
    expect(api.reviewComments[0].body).toContain('```suggestion\n      image: mirror.example.com/acme/app:1\n```');
  });

  test('that add lines give, once accepted, a pull request that passes', async () => {
    const sidecar = 'mirror.example.com/queue:1';
    const serving = (override) => `apiVersion: operator.knative.dev/v1beta1
kind: KnativeServing
metadata:
  name: serving
spec:
  version: 1.22.0
  registry:
    default: mirror.example.com/\${NAME}:1
    override:
${override}`;
    const written = serving(`      queue-proxy: ${sidecar}\n`);
    const pull = pullRequest({ ...MIRROR_POLICY, 'serving.yaml': serving('') }, { 'serving.yaml': written });
    const api = await gitHub();
    expect((await comment(pull, api)).exit).toBe(1);

    const [{ line, start_line: start = line, body }] = api.reviewComments;
    const suggested = /```suggestion\n([^]*)\n```/.exec(body)[1];
    expect(suggested).toContain(`queue-sidecar-image: ${sidecar}`);
    const lines = written.split('\n').toSpliced(start - 1, line - start + 1, suggested);
    pull.push({ 'serving.yaml': lines.join('\n') });
    expect((await pull.run()).exit).toBe(0);
  });

  test('are not made for a fix outside the diff', async () => {
    const values = (tag) => `image:\n  registry: quay.io\n  repository: acme/app\n${'  #\n'.repeat(5)}  tag: ${tag}\n`;
    const files = { ...policy, ...chart('app', { 'values.yaml': values('1.0.0') }) };
    const api = await gitHub();
    await comment(pullRequest(files, { 'app/values.yaml': values('2.0.0') }), api);
    expect(api.comments[0].body).toContain('registry: mirror.example.com');
    expect(api.reviewComments).toEqual([]);
  });
});

describe('the audit issue', () => {
  const audit = (repo, api, event = 'schedule', options = {}) =>
    runAction(repo, event, { inputs: { 'audit-issue': true }, ...options, env: { ...api.env, ...options.env } });

  test('is opened, updated with what is new on top, and closed when clean', async () => {
    const [repo, api] = [makeRepo(CLEAN), await gitHub()];
    await audit(repo, api);
    expect(api.issues).toEqual([]);

    for (let count = 0; count < 120; count++) api.add('issues', { body: null }, 'someone');
    repo.commit({ 'a.yaml': pod('a', 'quay.io/old:1', 'quay.io/gone:1') });
    expect((await audit(repo, api)).exit).toBe(1);
    const issue = api.issues.at(-1);
    expect(issue.title).toBe('imagegate audit of main');

    repo.commit({ 'a.yaml': `# Lines move.\n${pod('a', 'quay.io/old:1')}`, 'z.yaml': pod('z', 'quay.io/fresh:1') });
    await audit(repo, api);
    expect(issue.body).toMatch(/1 new finding, 1 resolved[^]*### New since[^]*fresh:1[^]*### Still open[^]*old:1/);

    repo.commit({ 'a.yaml': null, 'z.yaml': null });
    await audit(repo, api, 'workflow_dispatch');
    expect(issue.state).toBe('closed');
    expect(api.issues.filter(({ state }) => state === 'open')).toHaveLength(120);
  });

  test('lists exceptions that have expired or waive nothing', async () => {
    const exceptions = `exceptions:
  - { image: quay.io/old, reason: waiting for the mirror, until: 2020-01-01 }
  - { image: quay.io/unused, reason: once needed }
`;
    const policy = MIRROR_POLICY['.imagegate.yml'] + exceptions;
    const api = await gitHub();
    await audit(makeRepo({ '.imagegate.yml': policy, 'a.yaml': pod('a', 'quay.io/old:1') }), api);
    expect(api.issues[0].body).toMatch(/quay.io\/old.*expired on 2020-01-01.*waiting for the mirror/);
    expect(api.issues[0].body).toMatch(/quay.io\/unused.*waives nothing/);
  });

  test("is not closed by a clean run on another branch, by a push, or through another's copy", async () => {
    const [repo, api] = [makeRepo({ ...CLEAN, 'a.yaml': pod('a', BAD) }), await gitHub()];
    await audit(repo, api);
    const [issue] = api.issues;
    repo.commit({ 'a.yaml': null });
    await audit(repo, api, 'workflow_dispatch', { env: { GITHUB_REF: 'refs/heads/topic' } });
    await audit(repo, api, 'push', { payload: { before: '0'.repeat(40) } });
    issue.user.login = 'someone';
    await audit(repo, api);
    expect(api.writes()).toHaveLength(1);
  });

  test('remembers the findings that it has no room to show', async () => {
    const [repo, api] = [makeRepo({ ...CLEAN, 'a.yaml': pod('a', ...manyImages(400)) }), await gitHub()];
    await audit(repo, api);
    await audit(repo, api);
    expect(api.issues[0].body).toMatch(/0 new findings, 0 resolved[^]*Left out for size/);
  });

  test('names the permission that it lacks', async () => {
    const api = Object.assign(await gitHub(), { interfere: () => ({ status: 403 }) });
    const { exit, remarks } = await audit(makeRepo(CLEAN), api);
    expect(exit).toBe(0);
    expect(remarks.join()).toContain('issues: write');
  });
});
