import fs from 'node:fs';
import path from 'node:path';
import { gzipSync } from 'node:zlib';
import { describe, expect, test } from 'vitest';
import { makeRepo, tempDir } from '../support/repo.js';
import {
  chartRepository,
  dockerLogin,
  folderOf,
  helmLogin,
  LOGIN,
  packChart,
  registry,
  serve,
  serveFolder,
  tool,
} from '../support/servers.js';
import { certificate, failure, installs, versioned } from './support.js';

const KINDS = {
  async 'an HTTP repository'(options) {
    const server = await chartRepository(options);
    return { ...server, repo: server.url, logIn: (home) => helmLogin(home, server.url) };
  },
  async 'an OCI registry'(options) {
    const server = await registry(options);
    return { ...server, add: server.addChart, logIn: (home) => dockerLogin(home, server.host) };
  },
};

const downloads = ({ requests }) => requests.filter(({ url }) => /\.tgz$|\/blobs\//.test(url)).length;

describe.each(Object.entries(KINDS))('a chart in %s', (_, start) => {
  test('is fetched once, and then needs no server', async () => {
    const server = await start();
    await server.add(versioned(), '1.2.0+build.1');
    const repo = makeRepo(installs(server.repo, '1.2.0+build.1'));

    expect(failure(await repo.check(['--offline']))).toMatch(
      /not in the cache.*imagegate fetch.*"sources".*"exceptions"/,
    );
    expect(server.requests).toEqual([]);
    expect((await repo.check()).images).toEqual(['quay.io/acme/app:1.2.0-build.1']);
    expect(downloads(server)).toBe(1);

    server.requests.length = 0;
    expect((await repo.check()).images).toEqual(['quay.io/acme/app:1.2.0-build.1']);
    expect(server.requests).toEqual([]);
  });

  test('by a range is the newest release online, and the newest cached offline', async () => {
    const server = await start();
    for (const version of ['1.9.0', '1.10.0', '1.11.0-rc.1', '2.0.0']) await server.add(versioned(), version);
    const repo = makeRepo(installs(server.repo, '>=1.0.0, <2.0.0'));

    expect((await repo.run(['fetch'])).exit).toBe(0);
    await server.add(versioned(), '1.12.0');
    const { report } = await repo.check(['--offline']);
    expect(report.targets[0].charts).toEqual([{ name: 'app', version: '1.10.0' }]);
    expect((await repo.check()).images).toEqual(['quay.io/acme/app:1.12.0']);

    repo.write(installs(server.repo, '3.0.0'));
    expect(failure(await repo.check())).toContain('has no such version (its newest: 2.0.0, 1.12.0, 1.11.0-rc.1)');
  });

  test("is reached with the user's login", async () => {
    const server = await start({ login: LOGIN });
    await server.add(versioned());
    const repo = makeRepo(installs(server.repo, '1.0.0'));

    expect(failure(await repo.check())).toContain('answered 401');
    await server.logIn(repo.home);
    expect((await repo.check()).images).toEqual(['quay.io/acme/app:1.0.0']);
  });

  test('is shared by runs that start together', async () => {
    const server = await start();
    await server.add(versioned());
    const repo = makeRepo(installs(server.repo));

    const runs = await Promise.all([repo.check(), repo.check(), repo.check()]);
    expect(runs.flatMap(({ images }) => images)).toEqual(Array(3).fill('quay.io/acme/app:1.0.0'));
  });

  test('stands in, as a mirror, for one that cannot be reached', async () => {
    const server = await start();
    await server.add(versioned());
    const from = 'https://charts.invalid/stable';
    const repo = makeRepo(installs(from, '1.0.0', { sources: [{ from, to: server.repo }] }));
    expect((await repo.check()).images).toEqual(['quay.io/acme/app:1.0.0']);

    // What a mirror gave is never taken for the original's.
    repo.write(installs(from, '1.0.0'));
    expect(failure(await repo.check(['--offline']))).toContain('not in the cache');
  });
});

describe('an OCI chart', () => {
  const release = (url, ref) => ({
    'release.yaml': [
      { apiVersion: 'source.toolkit.fluxcd.io/v1', kind: 'OCIRepository', spec: { url, ref } },
      {
        apiVersion: 'helm.toolkit.fluxcd.io/v2',
        kind: 'HelmRelease',
        spec: { chartRef: { kind: 'OCIRepository', name: 'app' } },
      },
    ]
      .map((object) => JSON.stringify({ ...object, metadata: { name: 'app', namespace: 'apps' } }))
      .join('\n---\n'),
  });

  test('pinned by digest is that chart, and no other content is taken for it', async () => {
    const server = await registry();
    const digest = await server.addChart(versioned(), '1.0.0');
    await server.addChart(versioned(), '2.0.0');
    const repo = makeRepo(release(`${server.repo}/app`, { digest }));
    expect((await repo.check()).images).toEqual(['quay.io/acme/app:1.0.0']);
    expect((await repo.check(['--offline'])).images).toEqual(['quay.io/acme/app:1.0.0']);

    const liar = await serve((_, response) => response.end('{}'));
    repo.write(release(`oci://${liar.host}/app`, { digest }));
    expect(failure(await repo.check())).toContain(`does not have the digest ${digest}`);
  });

  test('under a moving tag is fetched anew', async () => {
    const server = await registry();
    const repo = makeRepo(release(`${server.repo}/app`, { tag: 'stable' }));
    for (const version of ['1.0.0', '2.0.0']) {
      await server.addChart(versioned(), version);
      await tool('crane', ['tag', `127.0.0.1:${server.port}/charts/app:${version}`, 'stable']);
      expect((await repo.check()).images).toEqual([`quay.io/acme/app:${version}`]);
    }
  });

  test('is found on a later page of tags, and an image is not taken for one', async () => {
    const server = await registry();
    await server.addImage('charts/app:1.5.0');
    const paged = await serve((request, response) => {
      if (!request.url.includes('/tags/')) response.writeHead(307, { location: server.url + request.url }).end();
      else if (request.url.endsWith('last=1.0.0')) response.end('{"tags":["1.5.0"]}');
      else
        response
          .writeHead(200, { link: '</v2/charts/app/tags/list?last=1.0.0>; rel="next"' })
          .end('{"tags":["1.0.0"]}');
    });
    const result = await makeRepo(installs(`oci://${paged.host}/charts`, '^1')).check();
    expect(failure(result)).toContain('is not a Helm chart');
  });
});

describe('an index', () => {
  const index = (url) => JSON.stringify({ entries: { app: [{ version: '1.0.0', urls: [url] }] }, apiVersion: 'v1' });

  test.each(['names', 'redirects to'])('that %s another host does not pass the login on', async (way) => {
    const archive = await packChart(versioned());
    const other = await serveFolder(path.dirname(archive));
    const location = `${other.url}/app-1.0.0.tgz`;
    const server = await serve(
      (request, response) =>
        request.url === '/index.yaml'
          ? response.end(index(way === 'names' ? location : 'app.tgz'))
          : response.writeHead(302, { location }).end(),
      { login: LOGIN },
    );
    const repo = makeRepo(installs(server.url, '1.0.0'));
    await helmLogin(repo.home, server.url);

    expect((await repo.check()).images).toEqual(['quay.io/acme/app:1.0.0']);
    expect(other.requests.map(({ headers }) => headers.authorization)).toEqual([undefined]);
  });

  test('is read when it comes compressed, and names the chart that was meant', async () => {
    const packed = gzipSync(index('app.tgz').replace('"app"', '"apps"'));
    const server = await serve((_, response) => response.writeHead(200, { 'content-encoding': 'gzip' }).end(packed));
    expect(failure(await makeRepo(installs(server.url)).check())).toContain('no such chart (the nearest is apps)');
  });

  test('cannot name a local file', async () => {
    const archive = await packChart(versioned());
    const server = await serve((_, response) => response.end(index(`file://${archive}`)));
    expect(failure(await makeRepo(installs(server.url)).check())).toContain('file:// URLs are not followed');
  });

  test('can lead to an OCI registry', async () => {
    const charts = await registry();
    await charts.addChart(versioned());
    const server = await serve((_, response) => response.end(index(`${charts.repo}/app:1.0.0`)));
    expect((await makeRepo(installs(server.url)).check()).images).toEqual(['quay.io/acme/app:1.0.0']);
  });

  test('whose download is no chart leaves nothing in the cache', async () => {
    const dir = folderOf({ 'index.yaml': index('app-1.0.0.tgz'), 'app-1.0.0.tgz': '<html>Please log in</html>' });
    const repo = makeRepo(installs((await serveFolder(dir)).url, '1.0.0'));
    expect(failure(await repo.check())).toContain('not a whole chart archive');

    await packChart(versioned(), { into: dir });
    expect((await repo.check()).images).toEqual(['quay.io/acme/app:1.0.0']);
  });

  test('is trusted by the authority that "helm repo add" stored', async () => {
    const tls = await certificate();
    const server = await chartRepository({ tls });
    await server.add(versioned());
    const repo = makeRepo(installs(server.url));
    expect(failure(await repo.check())).toContain('self-signed certificate');

    await tool('helm', ['repo', 'add', 'own', server.url, '--ca-file', tls.file], { env: { HOME: repo.home } });
    repo.write(installs('@own'));
    expect((await repo.check()).images).toEqual(['quay.io/acme/app:1.0.0']);
  });

  test("keeps a URL's password out of the report", async () => {
    const server = await chartRepository({ login: LOGIN });
    const result = await makeRepo(installs(`http://reader:wrong-password@${server.host}`)).check();
    expect(failure(result)).toContain('answered 401');
    expect(failure(result)).not.toContain('wrong-password');
  });
});

describe('a folder in "sources"', () => {
  const from = 'oci://registry.invalid/charts';
  const redirected = (version, to) => installs(from, version, { sources: [{ from, to }], exclude: ['vendor/**'] });

  test('holds charts, of which only the wanted version will do', async () => {
    const repo = makeRepo({ ...versioned('vendor/app', '1.4.0'), ...redirected('1.x', 'vendor') });
    expect((await repo.check(['--offline'])).images).toEqual(['quay.io/acme/app:1.4.0']);

    repo.write(redirected('1.5.0', 'vendor'));
    expect(failure(await repo.check(['--offline']))).toContain(
      'has no such version (its newest: 1.4.0). Correct the reference',
    );
  });

  test('holds archives, outside the repository', async () => {
    const into = tempDir();
    for (const version of ['1.0.0', '1.1.0', '2.0.0']) await packChart(versioned(), { version, into });
    fs.writeFileSync(path.join(into, 'app-extras-1.9.0.tgz'), '');
    expect((await makeRepo(redirected('^1.0.0', into)).check(['--offline'])).images).toEqual([
      'quay.io/acme/app:1.1.0',
    ]);
  });

  test("is the base's own on the base, and a change in it touches the release", async () => {
    const repo = makeRepo({ ...versioned('vendor/app', '1.4.0'), ...redirected('1.x', 'vendor') });
    repo.write(versioned('vendor/app', '1.5.0'));
    const { report } = await repo.check(['--offline', '--base', 'HEAD']);
    expect(report.imageChanges).toMatchObject([{ from: 'quay.io/acme/app:1.4.0', to: 'quay.io/acme/app:1.5.0' }]);
  });

  test.each([
    ['has a policy', { '.imagegate.yml': 'deny: [denied.example.com]\n' }],
    ['has none', { 'README.md': '' }],
  ])('outside the repository cannot be added by a change whose base %s', async (_, base) => {
    const repo = makeRepo(base);
    repo.write(redirected('1.0.0', folderOf(versioned())));
    const result = await repo.check(['--offline', '--base', 'HEAD']);
    expect(result.images).toEqual([]);
    expect(failure(result)).toContain('not in the cache');
  });
});
