import { RE2JS, RE2JSException } from 're2js';
import * as v from 'valibot';
import { hostLength, splitName } from '../../images/name.ts';
import type { Path } from '../../model/place.ts';
import { NoVerdict } from '../../system/errors.ts';
import { spotIn } from '../../yaml/locate.ts';
import { parseValue, YamlError } from '../../yaml/parse.ts';
import { fields, listOf, mapOf, Misshapen, parseShape, text } from '../shape.ts';
import { isOn, parseEndpoint, pathOf, prefixOf, specificityOf } from './endpoint.ts';
import type { Mirror } from './mirror.ts';

const mirrorSchema = fields({ endpoint: listOf(text), rewrite: mapOf(text) });
const fileSchema = fields({ mirrors: mapOf(v.nullish(mirrorSchema, {})) });

type Rewrite = (path: string) => string | undefined;

/** Go reads `$1x` as the group named `1x`, and gives nothing for a group that does not exist. */
function expand(template: string, group: (name: string) => string): string {
  return template.replace(/\$(?:\$|\{(\w+)\}|(\w+))/g, (_match, braced?: string, bare?: string) => {
    const name = braced ?? bare;
    return name === undefined ? '$' : group(name);
  });
}

/** The pattern comes from a pull request, so it runs on an engine that takes linear time, as it does on the node. */
function compileRewrite(pattern: string, template: string, at: Path): Rewrite {
  let regex: RE2JS;
  try {
    regex = RE2JS.compile(pattern);
  } catch (error) {
    throw error instanceof RE2JSException ? new Misshapen(at, 'a regular expression that Go accepts') : error;
  }
  return (path) => {
    const matcher = regex.matcher(path);
    const group = (name: string) => {
      const index = /^\d+$/.test(name) ? Number(name) : regex.namedGroups()[name];
      return (typeof index === 'number' && index <= regex.groupCount() && matcher.group(index)) || '';
    };
    let [result, position] = ['', -1];
    while (matcher.find()) {
      // Go skips an empty match that directly follows another.
      if (matcher.end() === position) continue;
      result += path.slice(Math.max(position, 0), matcher.start()) + expand(template, group);
      position = matcher.end();
    }
    return position < 0 ? undefined : result + path.slice(position);
  };
}

function mirrorOf(
  key: string,
  { endpoint, rewrite }: v.InferOutput<typeof mirrorSchema>,
  file: string,
  source: string,
): Mirror {
  const registry = key === '*' ? undefined : key;
  const prefixes = endpoint.map((address, index) => {
    const url = parseEndpoint(address);
    if (!url) throw new Misshapen(['mirrors', key, 'endpoint', index], 'a URL');
    return prefixOf(url, pathOf(url) !== '');
  });
  // The registry itself is tried last wherever it is listed, and never with rewrites.
  const index = prefixes.findIndex((prefix) => prefix !== registry);
  const prefix = prefixes[index];
  const rewrites = Object.entries(rewrite).map(([pattern, template]) =>
    compileRewrite(pattern, template, ['mirrors', key, 'rewrite', pattern]),
  );
  const locate = async () => spotIn(file, source, 0, ['mirrors', key, 'endpoint', Math.max(index, 0)]);
  return {
    entry: { source: 'k3s', key, value: prefix ?? key, locate },
    specificity: specificityOf(registry),
    rename(image) {
      if (!isOn(image, registry)) return undefined;
      if (prefix === undefined) return image;
      const { repository } = splitName(image);
      const path = repository.slice(hostLength(image) + 1);
      const rewritten = rewrites.reduce<string | undefined>((done, apply) => done ?? apply(path), undefined);
      return `${prefix}/${rewritten ?? path}${image.slice(repository.length)}`;
    },
  };
}

/** The registries.yaml of k3s and RKE2. Its `configs` hold passwords, so no error quotes the file. */
export function k3sMirrors(file: string, source: string): Mirror[] {
  try {
    const { mirrors } = parseShape(fileSchema, parseValue(source) ?? {});
    return Object.entries(mirrors).map(([key, mirror]) => mirrorOf(key, mirror, file, source));
  } catch (error) {
    if (error instanceof YamlError) throw new NoVerdict(`${file}:${error.line} is not valid YAML.`);
    if (!(error instanceof Misshapen)) throw error;
    throw new NoVerdict(`${file}:${spotIn(file, source, 0, error.path).line}: ${error.message}.`);
  }
}
