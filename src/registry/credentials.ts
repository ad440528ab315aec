import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { mappingAt, stringAt } from '../model/resource.ts';
import type { TlsFiles } from '../net/connection.ts';
import { helmRegistryConfig } from '../net/helm-config.ts';
import type { Login } from '../net/login.ts';
import { findProgram, run, userEnvironment } from '../system/process.ts';

export type Credential = Login | { identityToken: string } | { registryToken: string };

const HUB_KEY = 'https://index.docker.io/v1/';
const HELPER_SECONDS = 30;

const dockerHome = () => process.env.DOCKER_CONFIG || path.join(os.homedir(), '.docker');

/** A key of Docker's config can be a whole URL, and Docker Hub has three names. */
const hostOfKey = (key: string): string =>
  (key.replace(/^https?:\/\//, '').split('/')[0] ?? '')
    .toLowerCase()
    .replace(/^(index|registry-1)\.(?=docker\.io$)/, '');

function entryFor(config: unknown, section: string, host: string): [string, unknown] | undefined {
  const entries = Object.entries(mappingAt(config, section));
  return entries.find(([key]) => key === host) ?? entries.find(([key]) => hostOfKey(key) === host.toLowerCase());
}

function parseJson(text: string, source: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    // The parser's own message quotes the text, which can hold a password.
    throw new Error(`${source} is not valid JSON`);
  }
}

async function askHelper(helper: string, key: string): Promise<Credential | undefined> {
  const name = `docker-credential-${helper}`;
  const program = findProgram(name);
  if (!program) throw new Error(`the login's helper ${name} is not on PATH`);
  const result = await run(program, ['get'], {
    cwd: os.homedir(),
    env: userEnvironment(),
    input: key,
    seconds: HELPER_SECONDS,
  });
  if (result.stdout.includes('credentials not found')) return undefined;
  if (!result.ok) throw new Error(`${name} failed: ${result.stderr}`);
  const answer = parseJson(result.stdout.toString(), `the answer of ${name}`);
  const [username = '', password] = [stringAt(answer, 'Username'), stringAt(answer, 'Secret')];
  if (!password) return undefined;
  return username === '<token>' ? { identityToken: password } : { username, password };
}

function storedIn(entry: unknown): Credential | undefined {
  const identityToken = stringAt(entry, 'identitytoken');
  if (identityToken) return { identityToken };
  const registryToken = stringAt(entry, 'registrytoken');
  if (registryToken) return { registryToken };
  const pair = Buffer.from(stringAt(entry, 'auth') ?? '', 'base64').toString();
  const [username, ...password] = pair ? pair.split(':') : [stringAt(entry, 'username'), stringAt(entry, 'password')];
  return username ? { username, password: password.join(':') } : undefined;
}

async function credentialIn(file: string, host: string): Promise<Credential | undefined> {
  if (!fs.existsSync(file)) return undefined;
  const config = parseJson(fs.readFileSync(file, 'utf8').trim() || '{}', file);
  const [key = host === 'docker.io' ? HUB_KEY : host, stored] = entryFor(config, 'auths', host) ?? [];
  const helper = entryFor(config, 'credHelpers', host)?.[1] ?? stringAt(config, 'credsStore');
  return (typeof helper === 'string' && helper ? await askHelper(helper, key) : undefined) ?? storedIn(stored);
}

/** What `helm registry login`, or else `docker login`, stored for a registry. */
export const credentialFor = async (host: string): Promise<Credential | undefined> =>
  (await credentialIn(helmRegistryConfig(), host)) ?? credentialIn(path.join(dockerHome(), 'config.json'), host);

/** Docker keeps a registry's authorities as `*.crt`, and a client certificate as `NAME.cert` and `NAME.key`. */
export function certificatesFor(host: string): TlsFiles {
  const files = [dockerHome(), '/etc/docker']
    .map((home) => path.join(home, 'certs.d', host))
    .filter((dir) => fs.existsSync(dir))
    .flatMap((dir) => fs.readdirSync(dir).map((name) => path.join(dir, name)));
  const cert = files.find((file) => file.endsWith('.cert'));
  return { ca: files.filter((file) => file.endsWith('.crt')), cert, key: cert?.replace(/cert$/, 'key') };
}
