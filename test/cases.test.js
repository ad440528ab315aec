// Each folder below test/cases is a small repository with its right answer; test/cases/README.md gives the format.
import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { makeRepo, ROOT } from './support/repo.js';

const CASES = path.join(ROOT, 'test/cases');

function filesIn(dir) {
  const names = fs.readdirSync(dir, { recursive: true }).filter((name) => fs.statSync(path.join(dir, name)).isFile());
  return Object.fromEntries(names.map((name) => [name, fs.readFileSync(path.join(dir, name))]));
}

const isAt = ({ at, file, line }, got) =>
  at ? at.includes(`${got.file}:${got.line}`) : (!file || file === got.file) && (!line || line === got.line);

const isFault = (wanted, got) =>
  wanted.rule === got.rule && (wanted.image === undefined ? isAt(wanted, got) : wanted.image === got.image);

const names = Object.keys(filesIn(CASES))
  .filter((file) => file.endsWith('expect.json'))
  .map(path.dirname);

test.each(names)('%s', async (name) => {
  const dir = path.join(CASES, name);
  const expected = JSON.parse(fs.readFileSync(path.join(dir, 'expect.json'), 'utf8'));
  const base = fs.existsSync(path.join(dir, 'base')) ? filesIn(path.join(dir, 'base')) : undefined;
  const repo = makeRepo(base);
  repo.commit({
    ...Object.fromEntries(Object.keys(base ?? {}).map((file) => [file, null])),
    ...filesIn(path.join(dir, 'repo')),
  });

  const { exit, stderr, report, images } = await repo.check([
    '--offline',
    ...(base ? ['--base', 'HEAD~1'] : []),
    ...(expected.args ?? []),
  ]);
  const gating = report.findings.filter(({ status, severity }) => status === 'new' && severity === 'error');
  const { findings = [], tolerated = [], never = [], optional = [] } = expected;

  expect({
    missed: findings.filter((wanted) => !gating.some((got) => isFault(wanted, got) && isAt(wanted, got))),
    unexpected: gating.filter(
      (got) => never.includes(got.file) || ![...findings, ...tolerated].some((known) => isFault(known, got)),
    ),
    unlisted: (expected.images ?? expected.includes ?? []).filter((image) => !images.includes(image)),
    invented: images.filter((image) => expected.images && ![...expected.images, ...optional].includes(image)),
    unsaid: (expected.stderr ?? []).filter((text) => !stderr.includes(text)),
    exit,
  }).toEqual({ missed: [], unexpected: [], unlisted: [], invented: [], unsaid: [], exit: expected.exit });
});
