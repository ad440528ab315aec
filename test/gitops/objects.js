// GitOps objects as YAML text, and a way to name the line that a finding should land on.
import { stringify } from 'yaml';
import { MIRROR_POLICY } from '../support/fixtures.js';
import { makeRepo } from '../support/repo.js';

export const FLEET = 'https://git.example.com/acme/fleet';
export const HERE = { kind: 'GitRepository', name: 'fleet' };

export const yaml = (value) => stringify(value, { lineWidth: 0, aliasDuplicateObjects: false });
export const documents = (...texts) => texts.join('---\n');

const object =
  (apiVersion, kind, namespace = 'apps') =>
  (name, spec) =>
    yaml({ apiVersion, kind, metadata: { name, namespace }, spec });

export const source = (kind, name, spec) => object('source.toolkit.fluxcd.io/v1', kind)(name, spec);
export const fleet = (spec) => source('GitRepository', 'fleet', { url: FLEET, ...spec });
export const artifactGenerator = object('source.extensions.fluxcd.io/v1beta1', 'ArtifactGenerator');
export const fluxInstance = object('fluxcd.controlplane.io/v1', 'FluxInstance');
export const resourceSet = object('fluxcd.controlplane.io/v1', 'ResourceSet');
export const inputProvider = object('fluxcd.controlplane.io/v1', 'ResourceSetInputProvider');
export const helmRelease = object('helm.toolkit.fluxcd.io/v2', 'HelmRelease');
export const applicationSet = object('argoproj.io/v1alpha1', 'ApplicationSet', 'argocd');

export const fluxKustomization = (name, spec) =>
  object('kustomize.toolkit.fluxcd.io/v1', 'Kustomization')(name, { sourceRef: HERE, ...spec });

/** A HelmRelease of this repository's charts/app. */
export const localRelease = (spec, chart) =>
  helmRelease('app', { chart: { spec: { chart: './charts/app', sourceRef: HERE, ...chart } }, ...spec });

export const applicationWith = (name, spec) =>
  object('argoproj.io/v1alpha1', 'Application', 'argocd')(name, { destination: { namespace: 'apps' }, ...spec });

export const application = (name, from) => applicationWith(name, { source: { repoURL: FLEET, ...from } });

export const store = (kind, name, fields) =>
  yaml({ apiVersion: 'v1', kind, metadata: { name, namespace: 'apps' }, ...fields });

/** A value as SOPS writes it. Only its length and type are true to `text`. */
export const encrypted = (text, type = 'str') =>
  `ENC[AES256_GCM,data:${Buffer.alloc(text.length, 7).toString('base64')},iv:aXY=,tag:dGFn,type:${type}]`;

export const policy = (settings) => ({ '.imagegate.yml': yaml({ allow: ['mirror.example.com'], ...settings }) });

/** A clone of FLEET that allows only the mirror. `at(file, text)` is `file:line` of the first line with that text. */
export function fleetRepo(files, { remote = `${FLEET}.git` } = {}) {
  const repo = makeRepo({ ...MIRROR_POLICY, ...files });
  if (remote) repo.git('remote', 'add', 'origin', remote);
  const at = (file, text) => {
    const index = repo
      .read(file)
      .split('\n')
      .findIndex((line) => line.includes(text));
    if (index < 0) throw new Error(`${file} lacks ${text}`);
    return `${file}:${index + 1}`;
  };
  return { ...repo, at };
}

export const messagesOf = ({ report }, rule) =>
  report.findings.filter((finding) => finding.rule === rule).map(({ message }) => message);

export const targetsOf = ({ report }, pattern = /./) =>
  report.targets
    .map(({ name }) => name)
    .filter((name) => pattern.test(name))
    .toSorted();
