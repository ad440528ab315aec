// What a runner does around the Action: the checkout, the event, and the files that the step writes.
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { MIRROR_POLICY, pod } from './fixtures.js';
import { DIST, makeRepo, PATH, runNode, tempDir } from './repo.js';

export const TOKEN = 'token-of-the-test';
export const GOOD = 'mirror.example.com/app:1';
export const CLEAN = { ...MIRROR_POLICY, 'app.yaml': pod('app', GOOD) };

/** Checks out one commit as actions/checkout does. A `depth` of 0 takes all of its history. */
export function checkout(origin, commit, depth = 1) {
  const dir = tempDir();
  const git = (...args) =>
    execFileSync('git', args, { cwd: dir, env: { PATH, ...origin.env }, encoding: 'utf8', stdio: 'pipe' }).trim();
  git('init', '-q');
  git('remote', 'add', 'origin', `file://${origin.dir}`);
  git('fetch', '-q', ...(depth ? [`--depth=${depth}`] : []), 'origin', commit);
  git('checkout', '-q', '--detach', commit);
  return { dir, git, env: origin.env };
}

/**
 * A repository with a pull request that makes `changes`, while main gains `meanwhile`. As on GitHub, the event's base
 * is older than the merge. `push(changes)` adds a commit to the pull request.
 */
export function pullRequest(files, changes, meanwhile = {}) {
  const origin = makeRepo(files);
  const fork = origin.git('rev-parse', 'HEAD');
  const main = origin.commit(meanwhile);
  const pull = {
    origin,
    fork,
    main,
    head: fork,
    push(more) {
      origin.git('checkout', '-q', '-B', 'topic', pull.head);
      pull.head = origin.commit(more);
      origin.git('checkout', '-q', '--detach', 'main');
      origin.git('merge', '-q', '--no-ff', 'topic');
      pull.merge = origin.git('rev-parse', 'HEAD');
      origin.git('update-ref', 'refs/pull/7/merge', pull.merge);
    },
    run({ clone = checkout(origin, pull.merge), event = 'pull_request', labels = [], ...options } = {}) {
      const pull_request = {
        number: 7,
        head: { sha: pull.head },
        base: { sha: fork, ref: 'main' },
        labels: labels.map((name) => ({ name })),
      };
      return runAction(clone, event, { payload: { pull_request }, ...options });
    },
  };
  pull.push(changes);
  return pull;
}

/** The commands that a runner would obey in a log, in either of its two syntaxes. */
export function commandsIn(log) {
  return log.split(/\r\n?|\n/).flatMap((line) => {
    const [, name, list = '', data] = /^\s*::([\w-]+)(?: (.*?))?::(.*)$/s.exec(line) ?? [];
    if (name === undefined) return line.includes('##[') ? [{ name: line }] : [];
    const properties = list.split(',').map((pair) => pair.split('=').map(decodeURIComponent));
    return [{ name, ...Object.fromEntries(list ? properties : []), message: decodeURIComponent(data) }];
  });
}

/** Runs the built Action. `marks` lists its annotations on files as `level file:line`. */
export async function runAction(clone, event, { payload = {}, inputs = {}, env = {} } = {}) {
  const temp = tempDir();
  const file = (name, content = '') => {
    fs.writeFileSync(path.join(temp, name), content);
    return path.join(temp, name);
  };
  const given = Object.entries({ token: TOKEN, ...inputs }).map(([name, value]) => [
    `INPUT_${name.toUpperCase()}`,
    String(value),
  ]);
  const runner = {
    GITHUB_WORKSPACE: clone.dir,
    GITHUB_EVENT_NAME: event,
    GITHUB_EVENT_PATH: file('event.json', JSON.stringify(payload)),
    GITHUB_OUTPUT: file('output'),
    GITHUB_STEP_SUMMARY: file('summary'),
    GITHUB_REPOSITORY: 'acme/deploy',
    GITHUB_REF: 'refs/heads/main',
    GITHUB_RUN_ID: '42',
    GITHUB_SERVER_URL: 'https://git.example.com',
    NO_COLOR: '1',
  };
  const result = await runNode(path.join(DIST, 'index.js'), [], {
    cwd: clone.dir,
    env: { ...clone.env, ...runner, ...Object.fromEntries(given), ...env },
  });
  const outputs = fs.readFileSync(runner.GITHUB_OUTPUT, 'utf8').matchAll(/^([\w-]+)<<(.+)\n([^]*?)\n\2$/gm);
  const commands = commandsIn(result.stdout + result.stderr);
  const annotations = commands.filter(({ name }) => ['error', 'warning', 'notice'].includes(name));
  return {
    ...result,
    commands,
    annotations,
    marks: annotations.filter(({ file }) => file).map(({ name, file, line }) => `${name} ${file}:${line}`),
    remarks: annotations.filter(({ file }) => !file).map(({ name, message }) => `${name}: ${message}`),
    outputs: Object.fromEntries([...outputs].map(([, name, , value]) => [name, value])),
    summary: fs.readFileSync(runner.GITHUB_STEP_SUMMARY, 'utf8'),
  };
}
