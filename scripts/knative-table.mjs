// Adds the releases that a checkout of knative/operator bundles to the Knative image table.
// Releases that the operator no longer bundles stay, because clusters go on running them.
// Usage: node scripts/knative-table.mjs CHECKOUT [TABLE]
import fs from 'node:fs';
import path from 'node:path';
import semver from 'semver';
import { parseAllDocuments } from 'yaml';

const [checkout, output = path.join(import.meta.dirname, '../src/overrides/knative/table.json')] =
  process.argv.slice(2);
if (!checkout) throw new Error('Usage: node scripts/knative-table.mjs CHECKOUT [TABLE]');

const kodata = (...parts) => path.join(checkout, 'cmd/operator/kodata', ...parts);
const list = (dir) => fs.readdirSync(dir).toSorted();
const isImage = (value) => typeof value === 'string' && /^[\w-]+(\.[\w-]+)+\/\S+[:@]\S+$/.test(value);

const resourcesIn = (dir) =>
  list(dir)
    .flatMap((file) => fs.readFileSync(path.join(dir, file), 'utf8').split(/^---.*$/m))
    .filter((text) => !/^kind: CustomResourceDefinition/m.test(text))
    .flatMap((text) => parseAllDocuments(text, { uniqueKeys: false }).map((document) => document.toJS()))
    .filter(Boolean);

function* podImages({ kind, metadata, spec }, configured) {
  const pod = spec?.template?.spec ?? spec?.jobTemplate?.spec?.template?.spec;
  if (!pod?.containers) return;
  if (pod.initContainers || kind === 'CronJob') {
    throw new Error(`${kind} ${metadata.name} has images that spec.registry does not reach; teach the provider first`);
  }
  for (const { name, image, env } of pod.containers) {
    const container = `${kind}/${metadata.generateName ?? metadata.name}/${name}`;
    yield [container, image];
    for (const variable of env ?? []) {
      const source = variable.valueFrom?.configMapKeyRef;
      const setting = source && `ConfigMap/${source.name}/${source.key}`;
      if (isImage(variable.value)) yield [`${container}/${variable.name}`, variable.value];
      else if (configured.has(setting)) yield [`${container}/${variable.name}`, setting];
    }
  }
}

function* otherImages({ kind, metadata, data, spec }) {
  if (kind === 'Image') yield [`Image/${metadata.name}`, spec.image];
  if (kind !== 'ConfigMap') return;
  for (const [key, value] of Object.entries(data ?? {}))
    if (isImage(value)) yield [`ConfigMap/${metadata.name}/${key}`, value];
}

/** Maps each slot to its image, or to the ConfigMap slot that it reads. */
function imagesIn(dir) {
  const resources = resourcesIn(dir);
  const configured = new Map(resources.flatMap((resource) => [...otherImages(resource)]));
  const images = [...resources.flatMap((resource) => [...podImages(resource, configured)]), ...configured];
  if (images.length === 0) throw new Error(`No image in ${dir}`);
  return Object.fromEntries(images);
}

const mapFolders = (dir, read) => Object.fromEntries(list(dir).map((name) => [name, read(path.join(dir, name), name)]));
const partsIn = (dir, prefix) =>
  Object.fromEntries(list(dir).map((name) => [`${prefix}.${name}`, imagesIn(path.join(dir, name))]));

function guardFor(minor) {
  const source = fs.readFileSync(
    path.join(checkout, 'pkg/reconciler/knativeserving/security/securityguard.go'),
    'utf8',
  );
  const version = [...source.matchAll(/"v([\d.]+)":\s*"([\d.]+)"/g)].find((match) => match[1] === minor)?.[2];
  return version && { 'security.securityGuard': imagesIn(kodata('security-guard', version)) };
}

const bundled = {
  KnativeServing: {
    releases: mapFolders(kodata('knative-serving'), imagesIn),
    parts: mapFolders(kodata('ingress'), (dir, minor) => ({ ...partsIn(dir, 'ingress'), ...guardFor(minor) })),
  },
  KnativeEventing: {
    releases: mapFolders(kodata('knative-eventing'), imagesIn),
    parts: mapFolders(kodata('eventing-source'), (dir) => partsIn(dir, 'source')),
  },
};

const inOrder = (versions) =>
  Object.fromEntries(
    Object.entries(versions).toSorted(([a], [b]) => semver.compare(semver.coerce(a), semver.coerce(b))),
  );
const table = fs.existsSync(output) ? JSON.parse(fs.readFileSync(output, 'utf8')) : {};
for (const [kind, { releases, parts }] of Object.entries(bundled)) {
  table[kind] = {
    releases: inOrder({ ...table[kind]?.releases, ...releases }),
    parts: inOrder({ ...table[kind]?.parts, ...parts }),
  };
}
fs.writeFileSync(output, `${JSON.stringify(table, null, 2)}\n`);
