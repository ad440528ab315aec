import MarkdownIt from 'markdown-it';

export const finding = (fields) => ({
  rule: 'unreplaced-registry',
  severity: 'error',
  status: 'new',
  message: 'quay.io/acme/app:1 is not allowed.',
  image: 'quay.io/acme/app:1',
  file: 'app.yaml',
  line: 2,
  column: 8,
  target: 'k8s',
  targets: ['k8s'],
  resources: ['Pod/app'],
  related: [],
  fingerprint: 'f',
  ...fields,
});

export const image = (name, fields) => ({
  image: name,
  original: name,
  overrides: [],
  target: 'k8s',
  resource: 'Pod/app',
  field: 'spec.containers[0].image',
  container: 'app',
  ...fields,
});

export const report = (fields) => ({
  version: 1,
  passed: false,
  failOn: 'error',
  findings: [],
  images: [],
  targets: [{ name: 'k8s', kind: 'manifests', rendered: true }],
  untouched: 0,
  imageChanges: [],
  exceptions: [],
  unseenKinds: [],
  verified: true,
  notes: [],
  ...fields,
});

/** As on GitHub, HTML is let through and addresses become links. */
export const toHtml = (markdown) => new MarkdownIt({ html: true, linkify: true }).render(markdown);
