import { describe, expect, test } from 'vitest';
import { pod } from '../support/fixtures.js';
import { makeRepo, tempDir } from '../support/repo.js';
import { basic, gitServer } from '../support/servers.js';
import { checkout, CLEAN, GOOD, pullRequest, runAction, TOKEN } from '../support/workflow.js';

const BAD = { 'new.yaml': pod('new', 'quay.io/acme/new:1') };
const DEBT = { 'old.yaml': pod('old', 'quay.io/acme/old:1') };

describe('pull_request', () => {
  test('a working directory that the change dresses up as a git repository is not taken for one', async () => {
    const lookalike = {
      'app/HEAD': 'ref: refs/heads/main\n',
      'app/config': '[core]\n\tbare = true\n',
      'app/objects/keep': '',
      'app/refs/keep': '',
    };
    const pull = pullRequest(CLEAN, { ...BAD, ...lookalike });
    const { exit, marks } = await pull.run({ inputs: { 'working-directory': 'app' } });
    expect([exit, marks]).toEqual([1, ['error new.yaml:8']]);
  });

  test('a checkout that another user owns, as in a container job, is read', async () => {
    const pull = pullRequest(CLEAN, BAD);
    const clone = checkout(pull.origin, pull.merge, 0);
    const { exit, marks } = await pull.run({ clone, env: { GIT_TEST_ASSUME_DIFFERENT_OWNER: '1' } });
    expect([exit, marks]).toEqual([1, ['error new.yaml:8']]);
  });

  test('a depth-1 checkout of the merge commit fails on `k8s.gcr.io/` and annotates that line', async () => {
    const pull = pullRequest({ 'dns.yaml': pod('dns', GOOD) }, { 'dns.yaml': pod('dns', GOOD, 'k8s.gcr.io/') });
    const { exit, annotations, outputs } = await pull.run();
    expect(exit).toBe(1);
    expect(annotations).toMatchObject([
      { name: 'error', title: 'imagegate: invalid-image', file: 'dns.yaml', line: '10' },
    ]);
    expect(outputs).toMatchObject({ passed: 'false', errors: '1', base: pull.main });
  });

  test('is not blamed for what main gained after it was opened', async () => {
    const pull = pullRequest(CLEAN, { 'app.yaml': pod('app', 'mirror.example.com/app:2') }, DEBT);
    const { exit, annotations } = await pull.run();
    expect({ exit, annotations }).toEqual({ exit: 0, annotations: [] });
  });

  test('finds the merge base when the head is checked out, though a side branch leads to an older commit', async () => {
    const origin = makeRepo(CLEAN);
    origin.git('branch', 'side');
    const fork = origin.commit(DEBT);
    const head = origin.commit(BAD);
    origin.git('checkout', '-q', '-b', 'trunk', fork);
    for (let count = 0; count < 60; count++) origin.git('commit', '-q', '--allow-empty', '-m', 'more');
    origin.git('checkout', '-q', 'side');
    origin.commit();
    origin.git('merge', '-q', '--no-ff', 'trunk');
    const pull_request = { number: 7, head: { sha: head }, base: { sha: origin.git('rev-parse', 'HEAD') } };
    const { marks, outputs } = await runAction(checkout(origin, head), 'pull_request', { payload: { pull_request } });
    expect(marks).toEqual(['error new.yaml:8']);
    expect(outputs.base).toBe(fork);
  });

  test('takes a head that is itself a merge for the head', async () => {
    const pull = pullRequest(CLEAN, BAD);
    pull.origin.git('checkout', '-q', 'topic');
    pull.origin.git('merge', '-q', '--no-ff', 'main');
    pull.head = pull.origin.git('rev-parse', 'HEAD');
    expect((await pull.run({ clone: checkout(pull.origin, pull.head) })).marks).toEqual(['error new.yaml:8']);
  });

  test('leaves a full clone full', async () => {
    const pull = pullRequest(CLEAN, BAD);
    const clone = checkout(pull.origin, pull.head, 0);
    expect((await pull.run({ clone, inputs: { base: 'main' } })).exit).toBe(1);
    expect(clone.git('rev-parse', '--is-shallow-repository')).toBe('false');
  });

  test.each([
    ['pull_request', {}, 'Leave `ref` out'],
    ['pull_request_target', {}, 'Run imagegate on pull_request'],
    ['pull_request_target', { base: 'main' }, 'Run imagegate on pull_request'],
  ])('%s with %o is refused when main is checked out', async (event, inputs, remedy) => {
    const pull = pullRequest(CLEAN, BAD);
    const result = await pull.run({ event, inputs, clone: checkout(pull.origin, pull.main) });
    expect(result).toMatchObject({ exit: 2, outputs: { passed: 'false' } });
    expect(result.remarks).toEqual([expect.stringMatching(`is not what was checked out.*${remedy}`)]);
    expect(result.summary).toContain('no verdict');
  });

  test('a base that cannot be fetched gives no verdict', async () => {
    const pull = pullRequest(CLEAN, BAD);
    const clone = checkout(pull.origin, pull.merge);
    clone.git('remote', 'set-url', 'origin', tempDir());
    const { exit, remarks } = await pull.run({ clone });
    expect(exit).toBe(2);
    expect(remarks.join()).toMatch(/fetching it failed[^]*fetch-depth: 0/);
  });
});

describe('a private repository', () => {
  const login = { username: 'x-access-token', password: TOKEN };
  async function served() {
    const pull = pullRequest(CLEAN, BAD);
    const server = await gitServer(pull.origin.home, { login });
    const clone = checkout(pull.origin, pull.merge);
    clone.git('remote', 'set-url', 'origin', `${server.url}/repo`);
    return { server, clone, run: (inputs) => pull.run({ clone, inputs, env: { GITHUB_SERVER_URL: server.url } }) };
  }

  test('is fetched with the token, which is masked and left in no file', async () => {
    const { clone, run } = await served();
    const { marks, commands } = await run();
    expect(marks).toEqual(['error new.yaml:8']);
    expect(commands).toContainEqual({ name: 'add-mask', message: basic(login).slice('Basic '.length) });
    expect(clone.git('config', '--list')).not.toContain('extraheader');
  });

  test("gets the token in place of the checkout's own header", async () => {
    const { server, clone, run } = await served();
    clone.git('config', `http.${server.url}/.extraheader`, 'Authorization: Basic b3RoZXI=');
    expect((await run()).exit).toBe(1);
  });

  test('is not contacted with offline', async () => {
    const { server, run } = await served();
    const { exit, remarks } = await run({ offline: true });
    expect({ exit, requests: server.requests }).toEqual({ exit: 2, requests: [] });
    expect(remarks.join()).toContain('offline forbids');
  });
});

describe('other events', () => {
  function history() {
    const origin = makeRepo({ ...CLEAN, ...DEBT });
    const before = origin.git('rev-parse', 'HEAD');
    origin.git('tag', 'v1');
    origin.commit(BAD);
    const after = origin.commit({ 'README.md': 'Two commits at once.\n' });
    return { before, after, clone: checkout(origin, after) };
  }
  const NEW = ['error new.yaml:8'];
  const ALL = [...NEW, 'error old.yaml:8'];

  test.each([
    ['push', 'of two commits', ({ before, after }) => ({ before, after }), NEW],
    ['push', 'of a new branch', () => ({ before: '0'.repeat(40) }), ALL],
    ['push', 'by force', () => ({ before: 'a'.repeat(40), forced: true }), ALL],
    ['push', 'that deletes', () => ({ before: 'a'.repeat(40), deleted: true }), []],
    ['merge_group', '', ({ before, after }) => ({ merge_group: { base_sha: before, head_sha: after } }), NEW],
    ['schedule', '', () => ({}), ALL],
    ['workflow_dispatch', '', () => ({}), ALL],
  ])('%s %s', async (event, _, payloadOf, marks) => {
    const repo = history();
    const result = await runAction(repo.clone, event, { payload: payloadOf(repo) });
    expect(result).toMatchObject({ marks, exit: marks.length > 0 ? 1 : 0 });
    if (event === 'push' && marks === ALL) expect(result.summary).toContain('everything was checked');
  });

  test('a merge group that is not checked out is refused', async () => {
    const { before, clone } = history();
    const payload = { merge_group: { base_sha: before, head_sha: 'b'.repeat(40) } };
    const { exit, remarks } = await runAction(clone, 'merge_group', { payload });
    expect(exit).toBe(2);
    expect(remarks.join()).toContain('merge group (bbbbbbb) is not what was checked out');
  });

  test('a payload without commit ids gives no verdict', async () => {
    const { exit, remarks } = await runAction(history().clone, 'push', { payload: { before: '--all' } });
    expect(exit).toBe(2);
    expect(remarks.join()).toContain('no commit id in before');
  });

  test.each([
    ['v1', NEW],
    ['none', ALL],
  ])('the input base: %s decides over the event', async (base, marks) => {
    const { after, clone } = history();
    expect((await runAction(clone, 'push', { payload: { before: after }, inputs: { base } })).marks).toEqual(marks);
  });
});
