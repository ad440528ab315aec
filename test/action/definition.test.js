import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { pod } from '../support/fixtures.js';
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

test("the pre-commit hook's command fails on what a commit brings, and not on old findings", async () => {
  const [, ...args] = parse(read('.pre-commit-hooks.yaml'))[0].entry.split(' ');
  const repo = makeRepo({ ...CLEAN, 'old.yaml': pod('old', 'quay.io/old:1') });
  expect((await repo.run(args)).exit).toBe(0);
  repo.write({ 'new.yaml': pod('new', 'quay.io/new:1') });
  repo.git('add', 'new.yaml');
  expect((await repo.run(args)).exit).toBe(1);
});
