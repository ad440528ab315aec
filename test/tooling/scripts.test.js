import { createHash } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import { describe, expect, test } from 'vitest';
import { installRelease } from '../../scripts/lib/install.mjs';
import { makeRepo, ROOT, runNode, tempDir } from '../support/repo.js';
import { folderOf, serveFolder, tool } from '../support/servers.js';

describe('an official release', () => {
  const PROGRAM = '#!/bin/sh\necho works\n';

  /** `listing` makes the checksum file from the true hash. */
  async function published(file, listing) {
    const dir = folderOf({ 'linux-amd64/demo': PROGRAM, demo: PROGRAM });
    fs.chmodSync(path.join(dir, 'linux-amd64/demo'), 0o755);
    await tool('tar', ['-czf', 'demo.tar.gz', 'linux-amd64'], { cwd: dir });
    const hash = createHash('sha256')
      .update(fs.readFileSync(path.join(dir, file)))
      .digest('hex');
    const { url } = await serveFolder(folderOf({ sums: listing(hash) }, dir));
    return { program: 'demo', base: url, file, checksums: 'sums', folder: file === 'demo' ? '.' : 'linux-amd64' };
  }

  test.each([
    ['demo.tar.gz', (hash) => `${'0'.repeat(64)}  other.tar.gz\n${hash}  demo.tar.gz\n`],
    ['demo', (hash) => hash],
  ])('%s is installed when its checksum matches', async (file, listing) => {
    const folder = await installRelease(await published(file, listing), tempDir());
    expect(await tool(path.join(folder, 'demo'), [])).toBe('works');
  });

  test.each([
    ['differs', () => `${'0'.repeat(64)}  demo.tar.gz\n`],
    ['is not listed', (hash) => `${hash}  other.tar.gz\n`],
  ])('is refused when its checksum %s', async (_, listing) => {
    const dir = tempDir();
    await expect(installRelease(await published('demo.tar.gz', listing), dir)).rejects.toThrow('does not match');
    expect(fs.readdirSync(dir)).toEqual([]);
  });
});

test('a release tags its version once, and moves the major tag unless it is a prerelease', async () => {
  const [origin, repo] = [makeRepo(), makeRepo()];
  repo.git('remote', 'add', 'origin', origin.dir);
  async function release(version, listed = version) {
    const changelog = `# Changelog\n\n## ${listed}\n\nNew in ${listed}.\n\n## 0.0.1\n\nOld.\n`;
    const commit = repo.commit({ 'package.json': JSON.stringify({ version }), 'CHANGELOG.md': changelog });
    return { commit, ...(await runNode(path.join(ROOT, 'scripts/release.mjs'), [], { cwd: repo.dir, env: repo.env })) };
  }

  const first = await release('1.0.0');
  const second = await release('1.1.0');
  expect(second.stdout).toBe('New in 1.1.0.\n');
  expect((await release('1.2.0-rc.1')).exit).toBe(0);
  expect(await release('1.1.0')).toMatchObject({ exit: 1, stderr: expect.stringContaining('released already') });
  expect(await release('1.3.0', '1.2.0')).toMatchObject({ exit: 1, stderr: expect.stringContaining('CHANGELOG.md') });
  expect(origin.git('rev-parse', 'v1.0.0', 'v1.1.0', 'v1').split('\n')).toEqual(
    [first, second, second].map(({ commit }) => commit),
  );
});
