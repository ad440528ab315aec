import { type Resource, stringAt, valueAt } from '../model/resource.ts';

export const MANIFEST_FILE = /\.(ya?ml|json)$/i;

/** A block scalar, whose text may be an application's own template. After `- key:` it is indented two further. */
const BLOCK_SCALAR = /^( *)(?:-( )(?=\S+:))?(?:\S.* )?[|>][-+\d]*[ \t]*\r?\n(?:(?:\1\2\2 .*|[ \t]*)(?:\r?\n|$))+/gm;
/** Jinja's and Go's lines that switch, repeat or include parts of a file. */
const CONTROL_LINE = /^[ \t]*\{[%{]/m;
const OPENS = /\{(?:%[-+]?|\{-?) *(?:if|for|range|with|define|block|macro|raw|filter|call)\b/;
const CLOSES = /\{(?:%[-+]?|\{-?) *end/;
/** ytt writes in comments, so its templates are YAML in which the values are missing. */
const YTT_VALUE = /^[^#\n]*: +#@ /m;

const WORKLOAD = { group: 'apps', oneOf: ['selector'] };
/** By kind, the fields of `spec` of which a whole object has one. */
const REQUIRED = new Map([
  ...['Deployment', 'DaemonSet', 'StatefulSet', 'ReplicaSet'].map((kind) => [kind, WORKLOAD] as const),
  ['HelmRelease', { group: 'helm.toolkit.fluxcd.io', oneOf: ['chart', 'chartRef'] }],
  ['Kustomization', { group: 'kustomize.toolkit.fluxcd.io', oneOf: ['sourceRef'] }],
]);

export const mayHoldManifests = (text: string): boolean => text.includes('apiVersion') && text.includes('kind');

const API_VERSION = /^( *)["']?apiVersion["']? *:/gm;
const JSON_API_VERSION = /"apiVersion"\s*:\s*"(?:[\w.-]+\/)?v\d/;

/** For text that cannot be parsed: whether it was meant to be a manifest, and does not only hold one further in. */
export function looksLikeManifest(text: string): boolean {
  if (JSON_API_VERSION.test(text) && /"kind"\s*:/.test(text)) return true;
  const indent = /^( *)(?!---)[^\s#]/m.exec(text)?.[1];
  const atTop = [...text.matchAll(API_VERSION)].some(([, own]) => own === '' || own === indent);
  return atTop && /^[\t ]*["']?kind["']? *:/m.test(text);
}

const outsideStrings = (text: string): string => text.replace(BLOCK_SCALAR, '');

/** For text that cannot be parsed. One tag alone, or an `if` that never ends, is a leftover in a broken manifest. */
export const isTemplate = (text: string): boolean =>
  CONTROL_LINE.test(outsideStrings(text)) &&
  text.split(/\{[%{]/, 3).length > 2 &&
  OPENS.test(text) === CLOSES.test(text);

export const isYttTemplate = (text: string): boolean => text.includes('#@ ') && YTT_VALUE.test(outsideStrings(text));

const ANSIBLE_MODULE = /^[ -]*(?:\w+\.\w+\.)?k8s: *(?:#.*)?\r?$/m;
const DEFINED_IMAGE = /^( +)\w*definition:[ |>-]*\r?\n(?:(?:\1 .*)?\r?\n)*?\1 .*image["']?:/im;

/** Tasks of `kubernetes.core.k8s` and its like. Which of them run, and with which variables, only Ansible knows. */
export const deploysByAnsible = (text: string): boolean =>
  text.includes('definition:') && ANSIBLE_MODULE.test(text) && DEFINED_IMAGE.test(text);

/** Whether kubectl would send it to a cluster. An item of a list need not repeat its `apiVersion`. */
export function isDeployable({ group, kind, body, name }: Resource, inList: boolean): boolean {
  const apiVersion = stringAt(body, 'apiVersion');
  if ((apiVersion === undefined && !inList) || apiVersion === 'builtin') return false;
  // Only kpt and Kustomize leave out what is marked so; kubectl runs such a workload like any other.
  const isLocal = stringAt(body, 'metadata', 'annotations', 'config.kubernetes.io/local-config') === 'true';
  if (isLocal && group !== 'apps' && group !== 'batch' && kind !== 'Pod') return false;
  return name !== '' || valueAt(body, ['spec']) !== undefined;
}

/** An object that the API server would refuse as it stands, but that is a fine merge patch. */
export function looksLikePatch({ group, kind, body }: Resource): boolean {
  const required = REQUIRED.get(kind);
  return required?.group === group && required.oneOf.every((key) => valueAt(body, ['spec', key]) === undefined);
}
