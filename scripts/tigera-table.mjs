// Writes the Tigera image table from the release tags of a clone of tigera/operator.
// Usage: node scripts/tigera-table.mjs CLONE [TABLE]
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import semver from 'semver';

const OLDEST = '1.38.0';

const [clone, output = path.join(import.meta.dirname, '../src/overrides/tigera/table.json')] = process.argv.slice(2);
if (!clone) throw new Error('Usage: node scripts/tigera-table.mjs CLONE [TABLE]');

const git = (...args) => execFileSync('git', ['-C', clone, ...args], { encoding: 'utf8' });
const source = (tag, file) => git('show', `${tag}:pkg/components/${file}.go`).replaceAll(/^\s*\/\/.*$/gm, '');
const stringOf = (text, name) => new RegExp(`\\b${name}(?: string)?\\s*[:=]\\s*"([^"]*)"`).exec(text)?.[1];

function required(value, what) {
  if (!value) throw new Error(`Cannot find ${what}`);
  return value;
}

/** The components of one Go file, each with its ImageSet key and the name that it has by default. */
function componentsOf(tag, file, prefix) {
  const [text, constants, references] = [source(tag, file), source(tag, 'images'), source(tag, 'references')];
  // Up to v1.40 a switch lists the components that come from Calico's registry.
  const fromCalico = /case (ComponentCalico[\w\s,]+):\s*registry = CalicoRegistry/.exec(references)?.[1].match(/\w+/g);
  const listed = required(/Images = \[\]Component\{([^}]*)\}/.exec(text), `the images of ${file} in ${tag}`)[1].match(
    /\w+/g,
  );

  return [...text.matchAll(/(Component\w+) = Component\{([^}]*)\}/g)].flatMap(([, name, fields]) => {
    const image = stringOf(fields, 'Image');
    if (!image || name === 'ComponentOperatorInit') return [];
    const owner = fromCalico ? (fromCalico.includes(name) ? 'Calico' : 'Tigera') : prefix;
    const registry =
      stringOf(fields, 'Registry') || required(stringOf(constants, `${owner}Registry`), `a registry in ${tag}`);
    const key = fromCalico
      ? image
      : `${required(stringOf(constants, `${prefix}ImagePath`), `a path in ${tag}`)}${image}`;
    const ownPath = stringOf(fields, 'imagePath');
    const version = required(stringOf(fields, 'Version'), `the version of ${name} in ${tag}`);
    return {
      key,
      registry,
      id: name.endsWith('FIPS') ? `${key}:fips` : key,
      reference: `${registry}${ownPath ? path.posix.join(ownPath, image) : key}:${version}`,
      listed: listed.includes(name),
    };
  });
}

/** Releases share a few lists of names, so each list is stored once. */
const nameLists = [];
function indexOfList(names) {
  const index = nameLists.findIndex((other) => String(other) === String(names));
  return index >= 0 ? index : nameLists.push(names) - 1;
}

function editionOf(tag, file, prefix, releaseName) {
  const components = componentsOf(tag, file, prefix);
  const release = required(stringOf(source(tag, file), releaseName), `${releaseName} in ${tag}`);
  const { registry } = components[0];
  const unusual = components.filter(
    ({ id, key, reference }) => reference !== `${registry}${key}:${release}${id === key ? '' : '-fips'}`,
  );
  const accepted = new Set(components.filter(({ listed }) => listed).map(({ key }) => key));
  return {
    release,
    registry,
    names: indexOfList(components.map(({ id }) => id).toSorted()),
    unusual: Object.fromEntries(unusual.map(({ id, reference }) => [id, reference])),
    refused: components.map(({ key }) => key).filter((key) => !accepted.has(key)),
  };
}

const tags = semver.sort(
  git('tag', '--list', 'v*')
    .split('\n')
    .filter((tag) => /^v\d+\.\d+\.\d+$/.test(tag) && semver.gte(tag, OLDEST)),
);
required(tags[0], `a release tag in ${clone}`);
const releases = Object.fromEntries(
  tags.map((tag) => [
    tag.slice(1),
    {
      calico: editionOf(tag, 'calico', 'Calico', 'CalicoRelease'),
      enterprise: editionOf(tag, 'enterprise', 'Tigera', 'EnterpriseRelease'),
    },
  ]),
);
fs.writeFileSync(output, `${JSON.stringify({ releases, names: nameLists }, null, 2)}\n`);
