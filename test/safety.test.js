// A pull request's content is untrusted. Helm's and Kustomize's own guards are tested beside those renderers.
import fs from 'node:fs';
import path from 'node:path';
import { describe, expect, test } from 'vitest';
import { chart, MIRROR_POLICY, pod } from './support/fixtures.js';
import { makeRepo, PATH, tempDir, withProgram } from './support/repo.js';

const link = (repo, target, name) => {
  fs.mkdirSync(path.dirname(path.join(repo.dir, name)), { recursive: true });
  fs.symlinkSync(target, path.join(repo.dir, name));
};

const filesBelow = (dir) =>
  fs
    .readdirSync(dir, { recursive: true })
    .map((name) => path.join(dir, name))
    .filter((file) => fs.statSync(file).isFile());

describe('nothing outside the repository is read', () => {
  test.each([
    ['a relative link', () => '../../outside.yaml'],
    ['an absolute link', (repo) => path.join(repo.home, 'outside.yaml')],
    ['a link through another', (repo) => (link(repo, '..', 'up'), '../up/outside.yaml')],
    ['a link to itself', () => 'a.yaml'],
  ])('through %s', async (_, targetIn) => {
    const repo = makeRepo();
    fs.writeFileSync(path.join(repo.home, 'outside.yaml'), pod('a', 'private:1'));
    link(repo, targetIn(repo), 'k8s/a.yaml');
    repo.commit();
    const { gating, stdout } = await repo.check();
    expect(gating).toEqual([expect.stringMatching(/^render-failed (k8s\/a\.yaml|up):1$/)]);
    expect(stdout + (await repo.run(['check'])).stdout).not.toContain('private');
  });

  test("nor git's own folder", async () => {
    const repo = makeRepo({ 'ok/a.yaml': pod('a', 'a:1') });
    fs.writeFileSync(path.join(repo.dir, '.git/credentials.yaml'), pod('a', 'private:1'));
    link(repo, '.git/credentials.yaml', 'a.yaml');
    expect((await repo.check()).images).toEqual(['a:1']);
  });

  test('nor as a policy', async () => {
    const repo = makeRepo({ 'a.yaml': pod('a', 'a:1') });
    fs.writeFileSync(path.join(repo.home, 'outside.yaml'), 'private: 1\n');
    link(repo, '../outside.yaml', '.imagegate.yml');
    const { exit, stderr } = await repo.check();
    expect([exit, stderr]).toEqual([2, expect.stringContaining('leads out of the repository')]);
  });
});

test('names that start with a dash are no options', async () => {
  const repo = makeRepo(MIRROR_POLICY);
  repo.commit({
    ...chart('--help'),
    '-k/kustomization.yaml': 'resources: [./-f.yaml]\n',
    '-k/-f.yaml': pod('k', 'quay.io/k:1'),
  });
  repo.commit({
    '--help/Chart.yaml': 'apiVersion: v2\nname: a\nversion: 1.0.0\n',
    '--help/templates/pod.yaml': pod('a', 'quay.io/a:1'),
  });
  expect((await repo.check(['--base', 'HEAD~2'])).images).toEqual(['quay.io/a:1', 'quay.io/k:1']);
});

test('no tool gets the token', async () => {
  const repo = makeRepo({
    ...chart('a'),
    'k/kustomization.yaml': 'resources: [p.yaml]\n',
    'k/p.yaml': pod('p', 'p:1'),
  });
  const log = path.join(repo.home, 'environments');
  const spies = ['git', 'helm', 'kustomize'].map((name) =>
    withProgram(name, `echo ${name} >> ${log}; env >> ${log}; exec "$REAL" "$@"`),
  );
  const env = {
    PATH: [...spies, PATH].join(path.delimiter),
    GITHUB_TOKEN: 't0ken',
    GH_TOKEN: 't0ken',
    INPUT_TOKEN: 't0ken',
    ACTIONS_RUNTIME_TOKEN: 't0ken',
  };
  expect((await repo.check([], { env })).exit).toBe(0);
  const seen = fs.readFileSync(log, 'utf8');
  expect(seen.split('\n')).toEqual(expect.arrayContaining(['git', 'helm', 'kustomize']));
  expect(seen).not.toContain('t0ken');
});

test("no report and no cache holds a Secret's data", async () => {
  const secret = {
    apiVersion: 'v1',
    kind: 'Secret',
    metadata: { name: 's' },
    stringData: { image: 'quay.io/hunter2:1' },
  };
  const workload = {
    apiVersion: 'v1',
    kind: 'Pod',
    metadata: { name: 'p' },
    spec: { containers: [{ name: 'c', image: 'quay.io/p:1' }] },
  };
  const repo = makeRepo({
    '.imagegate.yml': 'allow: [mirror.example.com]\nmirrors: [{from: quay.io, to: mirror.example.com}]\n',
    'one-line/list.json': JSON.stringify({ apiVersion: 'v1', kind: 'List', items: [secret, workload] }),
    'broken/s.yaml': 'apiVersion: v1\nkind: Secret\nmetadata: {name: s}\nstringData:\n  password: hunter2: x\n',
    'alias/s.yaml': 'apiVersion: v1\nkind: Secret\nmetadata: {name: s}\nstringData:\n  password: *hunter2\n',
    'flux/source.yaml':
      'apiVersion: source.toolkit.fluxcd.io/v1\nkind: GitRepository\nmetadata: {name: g}\nspec: {url: "https://git.example.com/g"}\n',
    ...chart('a', { 'templates/secret.yaml': JSON.stringify(secret) }),
    ...chart('b'),
  });
  for (const format of ['text', 'json', 'sarif', 'markdown', 'github']) {
    const { exit, stdout, stderr } = await repo.run(['check', '--format', format]);
    expect([exit, stdout + stderr]).toEqual([1, expect.not.stringContaining('hunter2')]);
  }
  const cached = filesBelow(repo.env.XDG_CACHE_HOME)
    .map((file) => fs.readFileSync(file, 'utf8'))
    .join();
  expect(cached).toContain('quay.io/acme/b');
  expect(cached).not.toContain('hunter2');
});

describe('the render cache', () => {
  const FINDING = 'unreplaced-registry quay.io/acme/a:1.0.0 a/values.yaml:2';

  test('spares Helm on a second run, and not once a file has changed', async () => {
    const repo = makeRepo({ ...MIRROR_POLICY, ...chart('a') });
    const log = path.join(repo.home, 'calls');
    const env = { PATH: [withProgram('helm', `echo "$1" >> ${log}; exec "$REAL" "$@"`), PATH].join(path.delimiter) };
    const rendersOf = async () => {
      fs.writeFileSync(log, '');
      expect((await repo.check([], { env })).gating).toEqual([FINDING]);
      return fs.readFileSync(log, 'utf8').includes('template');
    };
    expect([await rendersOf(), await rendersOf()]).toEqual([true, false]);
    repo.write({ 'a/files/note.txt': 'x' });
    expect(await rendersOf()).toBe(true);
  });

  test('survives being cut off, shared by runs, or unwritable', async () => {
    const repo = makeRepo({ ...MIRROR_POLICY, ...chart('a') });
    const together = await Promise.all([repo.check(), repo.check(), repo.check()]);
    for (const file of filesBelow(repo.env.XDG_CACHE_HOME))
      fs.truncateSync(file, Math.floor(fs.statSync(file).size / 2));
    const unwritable = { env: { XDG_CACHE_HOME: path.join(repo.dir, 'a/Chart.yaml') } };
    for (const { gating } of [...together, await repo.check(), await repo.check([], unwritable)])
      expect(gating).toEqual([FINDING]);
  });

  test('is not used when a change has committed files into it', async () => {
    const repo = makeRepo({ ...MIRROR_POLICY, ...chart('a') });
    const log = path.join(tempDir(), 'calls');
    const helm = withProgram('helm', `echo "$1" >> ${log}; exec "$REAL" "$@"`);
    const env = { PATH: [helm, PATH].join(path.delimiter), XDG_CACHE_HOME: path.join(repo.dir, '.cache') };
    await repo.check([], { env });
    repo.commit();
    fs.writeFileSync(log, '');
    expect((await repo.check([], { env })).gating).toEqual([FINDING]);
    expect(fs.readFileSync(log, 'utf8')).toContain('template');
  });
});
