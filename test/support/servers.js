// Real servers on loopback, each stopped when the current test ends. `login` is `{ username, password }`.
import { execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import http from 'node:http';
import https from 'node:https';
import path from 'node:path';
import { promisify } from 'node:util';
import { onTestFinished } from 'vitest';
import { PATH, tempDir } from './repo.js';

export const LOGIN = { username: 'reader', password: 'pass:word' };

export const basic = ({ username, password }) => `Basic ${Buffer.from(`${username}:${password}`).toString('base64')}`;

/** Runs a program with an empty home folder, and gives its output. */
export async function tool(program, args, options = {}) {
  const env = { PATH, HOME: tempDir(), ...options.env };
  return (await promisify(execFile)(program, args, { ...options, env })).stdout.trim();
}

/** Writes files, named by relative paths, into a folder that lasts for the test. */
export function folderOf(files, dir = tempDir()) {
  for (const [name, content] of Object.entries(files)) {
    fs.mkdirSync(path.dirname(path.join(dir, name)), { recursive: true });
    fs.writeFileSync(path.join(dir, name), content);
  }
  return dir;
}

/** `requests` lists what was asked, as `{ method, url, headers }`. With `tls` (`key`, `cert`), it speaks HTTPS. */
export async function serve(handle, { login, tls, address = '127.0.0.1' } = {}) {
  const requests = [];
  const listener = (request, response) => {
    requests.push({ method: request.method, url: request.url, headers: request.headers });
    if (!login || request.headers.authorization === basic(login)) handle(request, response);
    else response.writeHead(401, { 'www-authenticate': 'Basic realm="test"' }).end();
  };
  const server = tls ? https.createServer(tls, listener) : http.createServer(listener);
  await once(server.listen(0, address), 'listening');
  const stop = () => server.close().closeAllConnections();
  onTestFinished(stop);
  const host = `${address}:${server.address().port}`;
  return { server, host, url: `${tls ? 'https' : 'http'}://${host}`, requests, stop };
}

/** Serves a folder's files. */
export const serveFolder = (dir, options) =>
  serve((request, response) => {
    const file = path.join(dir, decodeURIComponent(new URL(request.url, 'http://test').pathname));
    if (fs.statSync(file, { throwIfNoEntry: false })?.isFile()) response.end(fs.readFileSync(file));
    else response.writeHead(404).end();
  }, options);

/** Packs a chart, given as `chart(dir)` of fixtures.js gives it or by paths from its own root. Gives the archive. */
export async function packChart(files, { version, into = tempDir() } = {}) {
  const [metadata] = Object.keys(files)
    .filter((name) => path.basename(name) === 'Chart.yaml')
    .toSorted((a, b) => a.length - b.length);
  const dir = path.join(folderOf(files), path.dirname(metadata));
  const output = await tool('helm', [
    'package',
    dir,
    '--destination',
    into,
    ...(version ? ['--version', version] : []),
  ]);
  return output.slice(output.lastIndexOf(into));
}

/** An HTTP chart repository. `add(files, version?)` publishes a chart. */
export async function chartRepository(options) {
  const dir = tempDir();
  async function add(files, version) {
    await packChart(files, { version, into: dir });
    await tool('helm', ['repo', 'index', dir]);
  }
  return { ...(await serveFolder(dir, options)), dir, add };
}

/** Starts a server program and gives the port that it logs. */
export function startProgram(program, args, portPattern, env = {}) {
  const child = spawn(program, args, { env: { PATH, ...env }, stdio: ['ignore', 'ignore', 'pipe'] });
  onTestFinished(() => child.kill('SIGKILL'));
  return new Promise((resolve, reject) => {
    let log = '';
    child.on('error', reject).on('exit', () => reject(new Error(`${program} ended: ${log}`)));
    child.stderr.on('data', (text) => {
      log = (log + text).slice(-4096);
      const port = portPattern.exec(log)?.[1];
      if (port) resolve(Number(port));
    });
  });
}

/** A handler that passes requests on to a port of this machine. */
export const forwardTo = (port) => (request, response) => {
  const { method, url, headers } = request;
  const onward = http.request({ host: '127.0.0.1', port, method, path: url, headers }, (answer) =>
    answer.pipe(response.writeHead(answer.statusCode, answer.headers)),
  );
  request.pipe(onward.on('error', () => response.destroy()));
};

/**
 * `crane registry serve`, behind a front that lists `requests` and can ask for a login.
 * `addChart(files, version?)` pushes to `${repo}/NAME`; `addImage('team/app:1')` pushes an image. Both give the digest.
 */
export async function registry(options) {
  const port = await startProgram('crane', ['registry', 'serve', '--address', '127.0.0.1:0'], /port (\d+)\s/);
  const direct = `127.0.0.1:${port}`;
  const front = await serve(forwardTo(port), options);

  async function addChart(files, version) {
    const archive = await packChart(files, { version });
    await tool('helm', ['push', archive, `oci://${direct}/charts`, '--plain-http']);
    const [, name, tag] = /^(.+?)-(v?\d+\.\d+\.\d+.*)\.tgz$/.exec(path.basename(archive));
    return tool('crane', ['digest', `${direct}/charts/${name}:${tag.replace('+', '_')}`]);
  }
  /** The image's one layer holds `files`. */
  async function addImage(name, files = { name }) {
    const layer = path.join(tempDir(), 'layer.tar');
    await tool('tar', ['-cf', layer, '-C', folderOf(files), '.']);
    const pushed = await tool('crane', ['append', '--oci-empty-base', '-f', layer, '-t', `${direct}/${name}`]);
    return pushed.slice(pushed.indexOf('@') + 1);
  }
  return { ...front, port, repo: `oci://${front.host}/charts`, addChart, addImage };
}

/** Serves the git repositories below `root` by git's own HTTP backend: `${url}/NAME`. */
export const gitServer = (root, options) =>
  serve((request, response) => {
    const { pathname, search } = new URL(request.url, 'http://test');
    const env = {
      PATH,
      GIT_PROJECT_ROOT: root,
      GIT_HTTP_EXPORT_ALL: '1',
      GIT_PROTOCOL: request.headers['git-protocol'],
      PATH_INFO: pathname,
      QUERY_STRING: search.slice(1),
      REQUEST_METHOD: request.method,
      CONTENT_TYPE: request.headers['content-type'],
      HTTP_CONTENT_ENCODING: request.headers['content-encoding'],
    };
    const backend = execFile('git', ['http-backend'], { env, encoding: 'buffer', maxBuffer: Infinity }, (_, output) => {
      const end = output.indexOf('\r\n\r\n');
      const lines = String(output.subarray(0, end)).split('\r\n');
      const { Status = '200', ...headers } = Object.fromEntries(lines.map((line) => line.split(': ')));
      response.writeHead(Number.parseInt(Status), headers).end(output.subarray(end + 4));
    });
    request.pipe(backend.stdin.on('error', () => {}));
  }, options);

/** Stores a login in a home folder as `docker login` does. */
export function dockerLogin(home, host, login = LOGIN) {
  const auth = basic(login).slice('Basic '.length);
  folderOf({ '.docker/config.json': JSON.stringify({ auths: { [host]: { auth } } }) }, home);
}

/** Runs `helm repo add` for a home folder. */
export const helmLogin = (home, url, { username, password } = LOGIN) =>
  tool('helm', ['repo', 'add', 'private', url, '--username', username, '--password', password], {
    env: { HOME: home },
  });
