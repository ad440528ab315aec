import fs from 'node:fs';
import path from 'node:path';
import { describe, expect, test } from 'vitest';
import { pod } from '../support/fixtures.js';
import { makeRepo } from '../support/repo.js';
import { basic, folderOf, gitServer, LOGIN, registry, serveFolder } from '../support/servers.js';
import { failure, policy } from './support.js';

const base = (tag) => ({
  'base/kustomization.yaml': 'resources: [pod.yaml]\n',
  'base/pod.yaml': pod('app', `quay.io/acme/app:${tag}`),
});
const overlay = (resource) => ({ 'app/kustomization.yaml': JSON.stringify({ resources: [resource] }) });

const flux = (kind, url, ref) => ({
  'flux.yaml': [
    { apiVersion: 'source.toolkit.fluxcd.io/v1', kind, spec: { url, ref } },
    {
      apiVersion: 'kustomize.toolkit.fluxcd.io/v1',
      kind: 'Kustomization',
      spec: { path: './base', sourceRef: { kind, name: 'app' } },
    },
  ]
    .map((object) => JSON.stringify({ ...object, metadata: { name: 'app', namespace: 'apps' } }))
    .join('\n---\n'),
});

/** Has the image 1 at the annotated tag v1.0.0, 2 at v1.1.0, and 3 on main. */
function upstream() {
  const repo = makeRepo({ ...base(1), '.gitattributes': '* export-ignore\n' });
  const first = repo.git('rev-parse', 'HEAD');
  repo.git('tag', '-a', '-m', 'release', 'v1.0.0');
  repo.commit(base(2));
  repo.git('tag', 'v1.1.0');
  repo.commit(base(3));
  return { ...repo, first };
}

const tags = ({ images }) => images.map((image) => image.split(':').at(-1)).join();

describe('another repository', () => {
  test('is read at a tag, a commit, a branch or its default, and the same offline', async () => {
    const origin = upstream();
    const server = await gitServer(origin.home);
    const repo = makeRepo();
    const refs = {
      '?ref=v1.0.0': '1',
      [`?ref=${origin.first}`]: '1',
      [`?ref=${origin.first.slice(0, 8)}`]: '1',
      '?ref=main': '3',
      '': '3',
    };

    for (const [query, tag] of Object.entries(refs)) {
      repo.write(overlay(`${server.url}/repo//base${query}`));
      expect(tags(await repo.check()), query).toBe(tag);
      const asked = server.requests.length;
      expect(tags(await repo.check(['--offline'])), query).toBe(tag);
      expect(server.requests).toHaveLength(asked);
    }
  });

  test('is followed when its branch moves, by runs that start together', async () => {
    const origin = upstream();
    const repo = makeRepo(overlay(`${(await gitServer(origin.home)).url}/repo//base?ref=main`));
    expect(tags(await repo.check())).toBe('3');
    origin.commit(base(4));
    expect((await Promise.all([repo.check(), repo.check()])).map(tags)).toEqual(['4', '4']);
  });

  test('that lacks the ref, or the cache, says so', async () => {
    const repo = makeRepo(overlay(`${(await gitServer(upstream().home)).url}/repo//base?ref=v9`));
    expect(failure(await repo.check())).toContain('has no such branch or tag');
    expect(failure(await repo.check(['--offline']))).toContain('not in the cache');
  });

  test('is never a local path', async () => {
    const result = await makeRepo(overlay(`file://${upstream().dir}//base?ref=main`)).check();
    expect(result.images).toEqual([]);
    expect(result.gating).toEqual([expect.stringMatching(/^render-failed/)]);
  });

  test('is redirected to a mirror, where a range picks among the tags', async () => {
    const server = await gitServer(upstream().home);
    const repo = makeRepo({
      ...flux('GitRepository', 'ssh://git@git.invalid/acme/repo', { semver: '>=1.0.0 <2.0.0' }),
      ...policy({ sources: [{ from: 'https://git.invalid/acme', to: server.url }] }),
    });
    expect(tags(await repo.check())).toBe('2');
  });

  test('is redirected to a checkout, which stands for a branch but gives a tag its own files', async () => {
    const origin = upstream();
    origin.write(base('edited'));
    const repo = makeRepo(policy({ sources: [{ from: 'git.invalid/acme/repo', to: origin.dir }] }));
    for (const [ref, tag] of Object.entries({ main: 'edited', 'v1.0.0': '1' })) {
      repo.write(overlay(`https://git.invalid/acme/repo.git//base?ref=${ref}`));
      expect(tags(await repo.check(['--offline']))).toBe(tag);
    }
  });

  test('is redirected to a folder of this one', async () => {
    const repo = makeRepo({
      ...overlay('https://git.invalid/acme/repo.git//base?ref=v1.0.0'),
      ...policy({ sources: [{ from: 'git.invalid/acme', to: 'vendor' }], exclude: ['vendor/**'] }),
    });
    folderOf(base('vendored'), path.join(repo.dir, 'vendor/repo'));
    expect(tags(await repo.check(['--offline']))).toBe('vendored');
  });

  test('can be an OCI artifact', async () => {
    const server = await registry();
    await server.addImage('manifests:1.0.0', base(1));
    const repo = makeRepo({
      ...flux('OCIRepository', 'oci://registry.invalid/manifests', { tag: '1.0.0' }),
      ...policy({ sources: [{ from: 'oci://registry.invalid', to: `oci://${server.host}` }] }),
    });
    expect(tags(await repo.check())).toBe('1');
    server.stop();
    expect(tags(await repo.check(['--offline']))).toBe('1');
  });
});

test("this repository at a tag that a shallow clone lacks is fetched with the clone's login, and not into it", async () => {
  const origin = upstream();
  const server = await gitServer(origin.home, { login: LOGIN });
  const url = `${server.url}/repo`;
  origin.commit(flux('GitRepository', url, { tag: 'v1.0.0' }));
  const repo = makeRepo();
  fs.rmSync(repo.dir, { recursive: true });
  origin.git('clone', '-q', '--depth=1', `file://${origin.dir}`, repo.dir);
  repo.git('remote', 'set-url', 'origin', url);

  expect(failure(await repo.check())).toContain('this repository at v1.0.0');
  repo.git('config', `http.${server.url}/.extraheader`, `Authorization: ${basic(LOGIN)}`);
  expect((await repo.check()).images).toContain('quay.io/acme/app:1');
  server.stop();
  expect((await repo.check(['--offline'])).images).toContain('quay.io/acme/app:1');
  expect(repo.git('tag')).toBe('');
});

describe('a file behind a URL', () => {
  test('is fetched anew online, and kept for offline', async () => {
    const dir = folderOf(base(1));
    const repo = makeRepo(overlay(`${(await serveFolder(dir)).url}/base/pod.yaml`));
    expect(tags(await repo.check())).toBe('1');
    folderOf(base(2), dir);
    expect(tags(await repo.check(['--offline']))).toBe('1');
    expect(tags(await repo.check())).toBe('2');
  });

  test('is redirected to a folder, out of which the URL cannot climb', async () => {
    const dir = folderOf({ ...base(1), 'private.yaml': pod('app', 'quay.io/acme/app:private') });
    const repo = makeRepo({
      ...overlay('https://files.invalid/v1/pod.yaml'),
      ...policy({ sources: [{ from: 'https://files.invalid/v1', to: path.join(dir, 'base') }] }),
    });
    expect(tags(await repo.check(['--offline']))).toBe('1');
    repo.write(overlay('https://files.invalid/v1/../private.yaml'));
    expect(await repo.check(['--offline'])).toMatchObject({ exit: 1, images: [] });
  });
});
