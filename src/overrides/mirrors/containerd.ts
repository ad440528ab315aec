import { parse, TomlError } from 'smol-toml';
import * as v from 'valibot';
import { dirOf, nameOf } from '../../repo/paths.ts';
import { NoVerdict } from '../../system/errors.ts';
import { placeAt } from '../../yaml/locate.ts';
import { fields, flag, mapOf, Misshapen, parseShape, text } from '../shape.ts';
import { isOn, moved, parseEndpoint, prefixOf, specificityOf } from './endpoint.ts';
import type { Mirror } from './mirror.ts';

const hostFields = {
  capabilities: v.optional(v.array(text, 'a list'), ['pull', 'resolve']),
  override_path: v.optional(flag, false),
};
const fileSchema = fields({ server: v.optional(text, ''), host: mapOf(fields(hostFields)), ...hostFields });

/** The folder's name is the registry; on Windows a port is written `_5000_`. */
function registryFor(file: string): string | undefined {
  const folder = nameOf(dirOf(file));
  if (folder === '_default') return undefined;
  if (/^localhost|\w[.:]\w/.test(folder)) return folder.replace(/_(\d+)_$/, ':$1');
  throw new NoVerdict(`${file}:1: put it in a folder named for its registry, such as docker.io, or in _default.`);
}

/** The errors of the parser quote the file and its keys are addresses, so neither is passed on: both may hold a login. */
function read(file: string, source: string): v.InferOutput<typeof fileSchema> {
  try {
    return parseShape(fileSchema, parse(source));
  } catch (error) {
    if (error instanceof TomlError) throw new NoVerdict(`${file}:${error.line} is not valid TOML.`);
    if (!(error instanceof Misshapen)) throw error;
    const offset = error.path.reduce<number>((from, key) => Math.max(source.indexOf(String(key), from), from), 0);
    throw new NoVerdict(`${file}:${placeAt(file, source, offset).line}: the value must be ${error.wanted}.`);
  }
}

/** Hosts are tried in order, then the server, then the registry itself. One that cannot resolve tags serves digests only. */
export function containerdMirrors(file: string, source: string): Mirror[] {
  const registry = registryFor(file);
  const { server, host, ...own } = read(file, source);
  const last = server || registry;
  const hosts = [...Object.entries(host), ...(last === undefined ? [] : [[last, own] as const])];

  return hosts.map(([address, { capabilities, override_path: isApiRoot }]) => {
    const spot = { ...placeAt(file, source, Math.max(source.indexOf(address), 0)), exact: true };
    const endpoint = parseEndpoint(address);
    if (!endpoint) throw new NoVerdict(`${file}:${spot.line}: the address is not a URL.`);
    const prefix = prefixOf(endpoint, isApiRoot);
    const serves = (image: string) =>
      capabilities.includes('pull') && (image.includes('@') || capabilities.includes('resolve'));
    return {
      entry: { source: 'containerd', key: registry ?? '_default', value: prefix, locate: async () => spot },
      specificity: specificityOf(registry),
      rename: (image) => (isOn(image, registry) && serves(image) ? moved(image, prefix) : undefined),
    };
  });
}
