import { stringify } from 'yaml';
import { makeRepo } from '../support/repo.js';

export const MIRROR = 'mirror.example.com';
export const ROOT = 'prod/kustomization.yaml';
export const BASE = 'base/kustomization.yaml';

export const yaml = (value) => stringify(value, { lineWidth: 0, aliasDuplicateObjects: false });

export const resource = (kind, name, fields, apiVersion = 'v1') =>
  yaml({ apiVersion, kind, metadata: { name }, ...fields });

export const workload = (name, podSpec) =>
  resource('Deployment', name, { spec: { template: { spec: podSpec } } }, 'apps/v1');

/** A Deployment, or a patch for one, from its containers' names and images. */
export const deployment = (name, images) =>
  workload(name, { containers: Object.entries(images).map(([container, image]) => ({ name: container, image })) });

export const component = (fields) =>
  yaml({ apiVersion: 'kustomize.config.k8s.io/v1alpha1', kind: 'Component', ...fields });

export const builtin = (kind, fields) => resource(kind, 'plugin', fields, 'builtin');

export const policy = (settings) => ({ '.imagegate.yml': yaml({ allow: [MIRROR], ...settings }) });

/** `prod` lays `overlay` over `base`, whose Deployment `web` runs `images`. */
export const layered = (overlay = {}, base = {}, images = { web: 'nginx:1.27' }) => ({
  'base/web.yaml': deployment('web', images),
  [BASE]: yaml({ resources: ['web.yaml'], ...base }),
  [ROOT]: yaml({ resources: ['../base'], ...overlay }),
});

/** A repository that allows only the mirror. `at(file, text)` is `file:line` of the last line with that text. */
export function repoOf(files) {
  const repo = makeRepo({ ...policy(), ...files });
  const at = (file, text) => {
    const line =
      repo
        .read(file)
        .split('\n')
        .findLastIndex((written) => written.includes(text)) + 1;
    if (line === 0) throw new Error(`${file} has no line with ${text}`);
    return `${file}:${line}`;
  };
  return { ...repo, at };
}

export async function checked(files, args = [], options = {}) {
  const repo = repoOf(files);
  const result = await repo.check(args, options);
  const of = (wanted) => result.report.findings.filter(({ rule }) => rule === wanted);
  return { ...result, repo, at: repo.at, of };
}

export const placeOf = ({ file, line }) => `${file}:${line}`;
