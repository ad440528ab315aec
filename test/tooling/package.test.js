import fs from 'node:fs';
import path from 'node:path';
import Ajv from 'ajv';
import { describe, expect, test } from 'vitest';
import { policyJsonSchema } from '../../scripts/lib/policy-schema.mjs';
import { pod } from '../support/fixtures.js';
import { DIST, makeRepo, ROOT, tempDir } from '../support/repo.js';
import { tool } from '../support/servers.js';

/** The project's tracked files, with the bundle under test, as a repository of their own. */
async function project() {
  const repo = makeRepo();
  const tracked = await tool('git', ['-c', 'safe.directory=*', 'ls-files', '-z', ':!dist', ':!test/cases'], {
    cwd: ROOT,
  });
  for (const file of tracked.split('\0').filter((name) => name && fs.existsSync(path.join(ROOT, name)))) {
    fs.cpSync(path.join(ROOT, file), path.join(repo.dir, file));
  }
  fs.cpSync(DIST, path.join(repo.dir, 'dist'), { recursive: true });
  repo.commit();
  return repo.dir;
}

const SOURCES = {
  'npm pack': async (dir) => path.join(dir, await tool('npm', ['pack', '--silent'], { cwd: dir })),
  'a git URL': (dir) => `git+file://${dir}`,
};

test.each(Object.entries(SOURCES))('installed from %s, with no registry, imagegate checks', async (_, sourceOf) => {
  const prefix = tempDir();
  await tool('npm', ['install', '--global', '--offline', '--prefix', prefix, await sourceOf(await project())]);

  const { dir } = makeRepo({ 'pod.yaml': pod('dns', 'k8s.gcr.io/') });
  const result = await tool(path.join(prefix, 'bin/imagegate'), ['check'], { cwd: dir }).catch((error) => error);
  expect(result).toMatchObject({ code: 1, stdout: expect.stringContaining('invalid-image') });

  const installed = fs.readdirSync(path.join(prefix, 'lib/node_modules/imagegate'));
  expect(installed.filter((name) => name !== 'schema')).toEqual(['LICENSE', 'README.md', 'dist', 'package.json']);
});

test("the bundle carries its libraries' licences", () => {
  const notices = fs.readFileSync(path.join(DIST, 'licenses.txt'), 'utf8');
  for (const name of ['js-yaml', 'undici', '@actions/core'])
    expect(notices).toMatch(new RegExp(`^${name} \\d.*\n\n\\S`, 'm'));
});

describe('the JSON Schema', async () => {
  const validate = new Ajv({ validateFormats: false }).compile(JSON.parse(await policyJsonSchema()));

  test.each([
    [{}, true],
    [{ allow: ['mirror.example.com'], rules: { 'mutable-tag': 'off' }, targets: [{ manifests: 'pod.yaml' }] }, true],
    [{ alow: ['mirror.example.com'] }, false],
    [{ allow: ['https://mirror.example.com'] }, false],
    [{ exceptions: [{ image: 'redis' }] }, false],
  ])('agrees with imagegate on %j', async (content, valid) => {
    const repo = makeRepo({
      '.imagegate.yml': JSON.stringify(content),
      'pod.yaml': pod('app', 'mirror.example.com/app:1'),
    });
    expect(validate(content)).toBe(valid);
    expect((await repo.check()).exit).toBe(valid ? 0 : 2);
  });
});
