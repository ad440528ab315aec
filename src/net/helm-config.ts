import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { listAt, stringAt, valueAt } from '../model/resource.ts';
import { once } from '../system/collections.ts';
import { parseValue, YamlError } from '../yaml/parse.ts';
import type { TlsFiles } from './connection.ts';
import type { Login } from './login.ts';

interface HelmRepository {
  name: string;
  url: string;
  login?: Login;
  tls: TlsFiles;
}

function configHome(): string {
  const { HELM_CONFIG_HOME, XDG_CONFIG_HOME, APPDATA } = process.env;
  const usual = path.join(os.homedir(), process.platform === 'darwin' ? 'Library/Preferences' : '.config');
  return HELM_CONFIG_HOME || path.join(XDG_CONFIG_HOME || APPDATA || usual, 'helm');
}

/** Where `helm registry login` writes, in Docker's format. */
export const helmRegistryConfig = (): string =>
  process.env.HELM_REGISTRY_CONFIG || path.join(configHome(), 'registry/config.json');

function readConfig(file: string): unknown {
  try {
    return fs.existsSync(file) ? parseValue(fs.readFileSync(file, 'utf8')) : undefined;
  } catch (cause) {
    // The parser's own message could quote a password.
    throw cause instanceof YamlError ? new Error(`${file} is not valid YAML at line ${cause.line}`) : cause;
  }
}

/** What the user added with `helm repo add`. */
export const helmRepositories = once((): HelmRepository[] => {
  const config = readConfig(process.env.HELM_REPOSITORY_CONFIG || path.join(configHome(), 'repositories.yaml'));
  return listAt(config, 'repositories').map((entry) => {
    const field = (name: string) => String(valueAt(entry, [name]) ?? '');
    const file = (name: string) => stringAt(entry, name) || undefined;
    return {
      name: field('name'),
      url: field('url').replace(/\/$/, ''),
      login: field('username') ? { username: field('username'), password: field('password') } : undefined,
      tls: { ca: [file('caFile') ?? []].flat(), cert: file('certFile'), key: file('keyFile') },
    };
  });
});
