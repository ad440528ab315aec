import { once } from 'node:events';
import fs from 'node:fs';
import net from 'node:net';
import path from 'node:path';
import { text } from 'node:stream/consumers';
import { describe, expect, test } from 'vitest';
import { pod } from '../support/fixtures.js';
import { DIST, makeRepo, PATH, ROOT } from '../support/repo.js';
import { basic, dockerLogin, folderOf, LOGIN, registry, serve, startProgram, tool } from '../support/servers.js';
import { certificate, messages, policy } from './support.js';

const running = (host, ...names) =>
  makeRepo({ ...policy({ allow: [host] }), 'pod.yaml': pod('app', ...names.map((name) => `${host}/${name}`)) });

const verify = (repo, env) => repo.check(['--verify'], { env });
const rules = ({ gating }) => gating.map((finding) => finding.split(' ')[0]);
const doubt = (result) => messages(result, 'unverified-image').join('\n');
const manifestRequests = ({ requests }) => requests.filter(({ url }) => url.includes('/manifests/'));
const answering = (status, headers) => (_, response) => response.writeHead(status, headers).end();

describe('against a registry', () => {
  test('only what it lacks is missing, and each image is asked for once', async () => {
    const server = await registry();
    const digest = await server.addImage('team/app:latest');
    const absent = `team/app:latest@sha256:${'0'.repeat(64)}`;
    const repo = running(
      server.host,
      'team/app',
      'team/app:latest',
      `team/app:gone@${digest}`,
      'team/app:2',
      'other:1',
      absent,
    );

    const result = await verify(repo);
    expect(result.gating).toEqual([
      `missing-image ${server.host}/team/app:2 pod.yaml:14`,
      `missing-image ${server.host}/other:1 pod.yaml:16`,
      `missing-image ${server.host}/${absent} pod.yaml:18`,
    ]);
    expect(result.report.verified).toBe(true);
    expect(manifestRequests(server).map(({ method }) => method)).toEqual(Array(5).fill('HEAD'));
  });

  test('a pull request asks only for its new images', async () => {
    const server = await registry();
    const repo = running(server.host, 'old:1');
    repo.write({ 'pod.yaml': pod('app', `${server.host}/old:1`, `${server.host}/new:1`) });
    const { gating } = await repo.check(['--verify', '--base', 'HEAD']);
    expect(gating).toEqual([`missing-image ${server.host}/new:1 pod.yaml:10`]);
    expect(manifestRequests(server).map(({ url }) => url)).toEqual(['/v2/new/manifests/1']);
  });

  test('the mirror list holds only what the mirror lacks, and the documented loop copies it', async () => {
    const [upstream, mirror] = [await registry(), await registry()];
    await mirror.addImage('up/copied:1');
    await upstream.addImage('tagged:1');
    const names = [
      'tagged:1',
      `pinned@${await upstream.addImage('pinned:1')}`,
      `both:1@${await upstream.addImage('both:1')}`,
    ];
    const repo = makeRepo({
      ...policy({ allow: [mirror.host], overrides: [{ from: upstream.host, to: `${mirror.host}/up` }] }),
      'pod.yaml': pod('app', ...['copied:1', ...names].map((name) => `${upstream.host}/${name}`)),
    });
    const { stdout } = await repo.run(['images', '--format', 'mirror', '--verify']);
    expect(stdout.match(/\/up\/\w+/g).toSorted()).toEqual(['/up/both', '/up/pinned', '/up/tagged']);

    const [loop] = /^imagegate images .*crane copy.*$/m.exec(
      fs.readFileSync(path.join(ROOT, 'docs/verify.md'), 'utf8'),
    );
    const command = loop.replace('imagegate', `"${process.execPath}" "${DIST}/cli.js"`);
    await tool('sh', ['-c', command], { cwd: repo.dir });
    expect(await verify(repo)).toMatchObject({ exit: 0, gating: [] });
  });

  const installed = PATH.split(path.delimiter).some((dir) => fs.existsSync(path.join(dir, 'docker-registry')));
  test.runIf(installed)("with a password, Docker's login opens it", async () => {
    // LOGIN's password, hashed by bcrypt.
    const dir = folderOf({ htpasswd: 'reader:$2y$05$0hYy7Xe/nsYmzPyAhA/IoehRnzhsVlqIhkIC.3ztYwdQ0TFKslmuK\n' });
    const config = {
      version: '0.1',
      storage: { inmemory: {} },
      http: { addr: '127.0.0.1:0' },
      auth: { htpasswd: { realm: 'test', path: path.join(dir, 'htpasswd') } },
    };
    folderOf({ 'config.yml': JSON.stringify(config) }, dir);
    const port = await startProgram(
      'docker-registry',
      ['serve', path.join(dir, 'config.yml')],
      /listening on [\d.]+:(\d+)\D/,
    );
    const host = `127.0.0.1:${port}`;
    const repo = running(host, 'app:1', 'app:2');
    expect(rules(await verify(repo))).toEqual(['unverified-image', 'unverified-image']);

    dockerLogin(repo.home, host);
    await tool('tar', ['-cf', 'layer.tar', 'config.yml'], { cwd: dir });
    await tool('crane', ['append', '--oci-empty-base', '-f', 'layer.tar', '-t', `${host}/app:1`], {
      cwd: dir,
      env: repo.env,
    });
    expect((await verify(repo)).gating).toEqual([`missing-image ${host}/app:2 pod.yaml:10`]);

    dockerLogin(repo.home, host, { ...LOGIN, password: 'wrong' });
    expect(doubt(await verify(repo))).toContain(
      `401 Unauthorized (it needs a login, or does not have this); the login for ${host} was used`,
    );
  });
});

describe('what is not asked', () => {
  test('registries outside allow, denied paths, invalid names and placeholders', async () => {
    const [allowed, other] = [await serve(answering(200)), await serve(answering(200))];
    const names = ['denied/app:1', 'App:1', 'app:${TAG}'].map((name) => `${allowed.host}/${name}`);
    const repo = makeRepo({
      ...policy({ allow: [allowed.host], deny: [`${allowed.host}/denied`] }),
      'pod.yaml': pod('app', ...names, `${other.host}/app:1`),
    });
    expect(rules(await verify(repo))).toEqual(['unreplaced-registry', 'invalid-image', 'unreplaced-registry']);
    expect([...allowed.requests, ...other.requests]).toEqual([]);
  });

  test('anything, without an allow list, and that does not pass', async () => {
    const server = await serve(answering(200));
    const result = await verify(makeRepo({ 'pod.yaml': pod('app', `${server.host}/app:1`) }));
    expect(result.exit).toBe(1);
    expect(doubt(result)).toContain('pass --allow');
    expect(server.requests).toEqual([]);
  });

  test('anything, with --offline, and that does not pass', async () => {
    const server = await serve(answering(200));
    expect((await running(server.host, 'app:1').check(['--verify', '--offline'])).exit).toBe(2);
    expect(server.requests).toEqual([]);
  });
});

describe('an answer that settles nothing', () => {
  test.each([
    ['403', answering(403), 'answered 403'],
    ['500', answering(500), 'answered 500'],
    ['a long Retry-After', answering(429, { 'retry-after': '3600' }), 'answered 429'],
    ['a web page', answering(200, { 'content-type': 'text/html' }), 'a web page'],
    ['a loop', answering(302, { location: '/again' }), 'redirects without end'],
    ['a closed connection', (request) => request.socket.destroy(), 'other side closed'],
    ['silence', () => {}, 'did not answer in time'],
  ])('is unverified: %s', async (_, handle, reason) => {
    const result = await verify(running((await serve(handle)).host, 'app:1'), { IMAGEGATE_HTTP_TIMEOUT: '2' });
    expect(rules(result)).toEqual(['unverified-image']);
    expect(doubt(result)).toContain(reason);
  });

  test('is unverified: no server', async () => {
    const server = await serve(answering(200));
    server.stop();
    expect(doubt(await verify(running(server.host, 'app:1')))).toContain('ECONNREFUSED');
  });

  test('is asked for again, no sooner than Retry-After says', async () => {
    let opensAt;
    const server = await serve((_, response) => {
      opensAt ??= Date.now() + 1000;
      response.writeHead(Date.now() < opensAt ? 429 : 200, { 'retry-after': '1' }).end();
    });
    expect((await verify(running(server.host, 'app:1'))).exit).toBe(0);
    expect(server.requests).toHaveLength(2);
  });

  test('from a registry that has had enough spares it the remaining images', async () => {
    const server = await serve(answering(429, { 'retry-after': '3600' }));
    const result = await verify(running(server.host, ...Array.from({ length: 100 }, (_, tag) => `app:${tag}`)));
    expect(rules(result)).toEqual(Array(100).fill('unverified-image'));
    expect(server.requests.length).toBeLessThanOrEqual(16);
  });

  test('from a rate limit that lets some through is asked for until all are', async () => {
    let asked = 0;
    const server = await serve((_, response) => response.writeHead(++asked % 4 === 0 ? 200 : 429).end());
    const result = await verify(running(server.host, ...Array.from({ length: 40 }, (_, tag) => `app:${tag}`)));
    expect(result).toMatchObject({ exit: 0, gating: [] });
  });

  test('for one image leaves the others verified, and for all of them ends the asking', async () => {
    const server = await serve((request, response) => response.writeHead(/broken/.test(request.url) ? 500 : 200).end());
    const many = (name) => Array.from({ length: 200 }, (_, tag) => `${name}:${tag}`);
    expect(rules(await verify(running(server.host, 'broken:1', ...many('app'))))).toEqual(['unverified-image']);

    server.requests.length = 0;
    expect(rules(await verify(running(server.host, ...many('broken'))))).toHaveLength(200);
    expect(server.requests.length).toBeLessThan(200);
  });

  test('to HEAD is followed by GET', async () => {
    const server = await serve((request, response) => response.writeHead(request.method === 'HEAD' ? 405 : 404).end());
    expect(rules(await verify(running(server.host, 'app:1')))).toEqual(['missing-image']);
  });
});

describe('bearer tokens', () => {
  /** A registry that has every image. Its token service takes `accepts(authorization, form)`; a token lasts `uses` times. */
  async function tokenRegistry(accepts, { address, uses = Infinity } = {}) {
    const issued = new Map();
    const service = await serve(
      async (request, response) => {
        const form = new URLSearchParams((await text(request)) || request.url.split('?')[1]);
        if (!accepts(request.headers.authorization, form) || form.get('service') !== 'a, b')
          return response.writeHead(401).end();
        const token = `token-${issued.size}`;
        issued.set(`Bearer ${token}`, { scope: form.get('scope'), uses });
        return response.end(JSON.stringify(request.method === 'POST' ? { access_token: token } : { token }));
      },
      { address },
    );
    const server = await serve((request, response) => {
      const token = issued.get(request.headers.authorization);
      const granted = token?.scope === `repository:${request.url.split('/')[2]}:pull` && token.uses-- > 0;
      response
        .writeHead(granted ? 200 : 401, { 'www-authenticate': `Bearer service="a, b",realm="${service.url}/token"` })
        .end();
    });
    return { ...server, service };
  }
  const withLogin = (authorization) => authorization === basic(LOGIN);

  test('are fetched anonymously, once for each repository', async () => {
    const server = await tokenRegistry(() => true);
    expect((await verify(running(server.host, 'a:1', 'a:2', 'b:1'))).exit).toBe(0);
    expect(server.service.requests).toHaveLength(2);
  });

  test('are renewed when they expire', async () => {
    const server = await tokenRegistry(() => true, { uses: 30 });
    expect((await verify(running(server.host, ...Array.from({ length: 50 }, (_, tag) => `a:${tag}`)))).exit).toBe(0);
    expect(server.service.requests).toHaveLength(2);
  });

  test("are fetched with the registry's login, and no other's", async () => {
    const server = await tokenRegistry(withLogin);
    const repo = running(server.host, 'a:1');
    dockerLogin(repo.home, server.service.host);
    expect(doubt(await verify(repo))).toContain(`there is no Docker or Helm login for ${server.host}`);
    dockerLogin(repo.home, `https://${server.host}/v1/`);
    expect((await verify(repo)).exit).toBe(0);
  });

  test('from another domain are asked for without the login', async () => {
    const server = await tokenRegistry(withLogin, { address: 'localhost' });
    const repo = running(server.host, 'a:1');
    dockerLogin(repo.home, server.host);
    expect(doubt(await verify(repo))).toContain(`is not sent to ${server.service.host}`);
    expect(server.service.requests.map(({ headers }) => headers.authorization)).toEqual([undefined]);
  });

  test('are fetched without the login for a registry that another redirects to', async () => {
    const behind = await tokenRegistry((authorization) => authorization === undefined);
    const server = await serve(answering(307, { location: `${behind.url}/v2/a/manifests/1` }), { login: LOGIN });
    const repo = running(server.host, 'a:1');
    dockerLogin(repo.home, server.host);
    expect((await verify(repo)).exit).toBe(0);
  });

  test('that the service does not know of are not a missing image', async () => {
    const service = await serve(answering(404));
    const server = await serve(answering(401, { 'www-authenticate': `Bearer realm="${service.url}"` }));
    expect(rules(await verify(running(server.host, 'a:1')))).toEqual(['unverified-image']);
  });

  test.each([
    ['a password', (host) => ({ credsStore: 'absent', credHelpers: { [host]: 'test' } }), LOGIN.username],
    ['an identity token', () => ({ credsStore: 'test' }), '<token>'],
  ])('are fetched with %s from a credential helper, which sees no workflow token', async (_, config, Username) => {
    const server = await tokenRegistry(
      (header, form) => withLogin(header) || form.get('refresh_token') === LOGIN.password,
    );
    const repo = running(server.host, 'a:1');
    const answer = JSON.stringify({ Username, Secret: LOGIN.password });
    const helper = `#!/bin/sh\n[ "$1 $(cat)" = "get ${server.host}" ] && [ -z "$INPUT_TOKEN" ] && echo '${answer}'\n`;
    const dir = folderOf({ 'config.json': JSON.stringify(config(server.host)) });
    const env = { DOCKER_CONFIG: dir, PATH: dir + path.delimiter + PATH, INPUT_TOKEN: 'secret' };
    expect(doubt(await verify(repo, env))).toContain('docker-credential-test is not on PATH');

    fs.writeFileSync(path.join(dir, 'docker-credential-test'), helper, { mode: 0o755 });
    expect((await verify(repo, env)).exit).toBe(0);
  });
});

describe('the way to a registry', () => {
  test('can be a redirect, which gets no login even if it asks', async () => {
    const other = await serve(answering(200), { login: LOGIN });
    const server = await serve(answering(307, { location: `${other.url}/manifest` }), { login: LOGIN });
    const repo = running(server.host, 'app:1');
    dockerLogin(repo.home, server.host);
    expect(rules(await verify(repo))).toEqual(['unverified-image']);
    expect(other.requests.map(({ headers }) => headers.authorization)).toEqual([undefined]);
  });

  test('can need a private authority', async () => {
    const tls = await certificate();
    const server = await serve(answering(200), { tls });
    const repo = running(server.host, 'app:1');
    expect(doubt(await verify(repo))).toMatch(/self-signed certificate.*NODE_EXTRA_CA_CERTS/);
    expect((await verify(repo, { NODE_EXTRA_CA_CERTS: tls.file })).exit).toBe(0);
    expect((await verify(repo, { SSL_CERT_FILE: tls.file })).exit).toBe(0);
    folderOf({ [`.docker/certs.d/${server.host}/ca.crt`]: tls.cert }, repo.home);
    expect((await verify(repo)).exit).toBe(0);
  });

  test('can be a proxy, and a registry behind it cannot point back at this machine', async () => {
    const tls = await certificate();
    const local = await serve(answering(200));
    const server = await serve(
      (request, response) => {
        response.writeHead(request.url.endsWith('/1') ? 200 : 307, { location: local.url }).end();
      },
      { tls },
    );
    const proxy = await serve(answering(502));
    const tunnels = new Set();
    proxy.server.on('connect', async (request, socket) => {
      tunnels.add(`${request.url} ${request.headers['proxy-authorization']}`);
      const onward = net.connect(server.server.address().port, '127.0.0.1');
      await once(onward, 'connect');
      socket.write('HTTP/1.1 200 OK\r\n\r\n');
      for (const [from, to] of [
        [socket, onward],
        [onward, socket],
      ])
        from.on('error', () => to.destroy()).pipe(to);
    });

    const env = { HTTPS_PROXY: `http://reader:pass%3Aword@${proxy.host}`, NODE_EXTRA_CA_CERTS: tls.file };
    const result = await verify(running('registry.test', 'app:1', 'app:2'), env);
    expect(result.gating).toEqual(['unverified-image registry.test/app:2 pod.yaml:10']);
    expect([...tunnels]).toEqual([`registry.test:443 ${basic(LOGIN)}`]);
    expect(local.requests).toEqual([]);
    expect(result.stderr).toBe('');
  });
});
