import fs from 'node:fs';
import path from 'node:path';
import { describe, expect, test } from 'vitest';
import { parse } from 'yaml';
import { chart, pod } from '../support/fixtures.js';
import { makeRepo, ROOT } from '../support/repo.js';
import { CLEAN } from '../support/workflow.js';

const read = (name) => fs.readFileSync(path.join(ROOT, name), 'utf8');
const action = parse(read('action.yml'));

test.each(['Inputs', 'Outputs'])('the manual lists the %s of action.yml', (heading) => {
  const section = read('docs/action.md').split(`\n## ${heading}\n`)[1].split('\n## ')[0];
  const listed = section.match(/(?<=^\| `)[\w-]+/gm);
  expect(listed.toSorted()).toEqual(Object.keys(action[heading.toLowerCase()]).toSorted());
});

// actionlint knows the inputs of local and well-known actions only.
test.each(fs.readdirSync(path.join(ROOT, 'examples/workflows')))('%s gives inputs that exist', (name) => {
  const steps = Object.values(parse(read(`examples/workflows/${name}`)).jobs).flatMap((job) => job.steps);
  const given = steps.filter(({ uses }) => uses === 'imagegate/imagegate@v0').flatMap((step) => Object.keys(step.with));
  expect(given).not.toEqual([]);
  expect(Object.keys(action.inputs)).toEqual(expect.arrayContaining(given));
});

describe("the pre-commit hook's command", () => {
  const [, ...args] = parse(read('.pre-commit-hooks.yaml'))[0].entry.split(' ');

  test('fails on what a commit brings, and not on old findings or untracked files', async () => {
    const repo = makeRepo({ ...CLEAN, 'old.yaml': pod('old', 'quay.io/old:1'), ...chart('app') });
    repo.write({ 'new.yaml': pod('new', 'quay.io/new:1'), 'app/templates/new.yaml': pod('more', 'quay.io/more:1') });
    repo.write({ 'app/values.yaml': `${repo.read('app/values.yaml')}replicas: 2\n` });
    expect((await repo.run(args)).exit).toBe(0);
    repo.git('add', '.');
    expect((await repo.check(args.slice(1))).gating).toEqual([
      'unreplaced-registry quay.io/more:1 app/templates/new.yaml:8',
      'unreplaced-registry quay.io/new:1 new.yaml:8',
    ]);
  });

  test('judges a first commit', async () => {
    const repo = makeRepo(CLEAN);
    repo.git('checkout', '-q', '--orphan', 'first');
    expect((await repo.run(args)).exit).toBe(0);
    repo.write({ 'new.yaml': pod('new', 'quay.io/new:1') });
    repo.git('add', '.');
    expect((await repo.check(args.slice(1))).gating).toEqual(['unreplaced-registry quay.io/new:1 new.yaml:8']);
  });
});
