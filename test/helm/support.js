import fs from 'node:fs';
import path from 'node:path';
import { chart } from '../support/fixtures.js';
import { makeRepo, PATH, tempDir, withProgram } from '../support/repo.js';

export const MIRROR = 'mirror.example.com';

/** Moves the image of `chart()` to the mirror, on line 2. */
export const MIRRORED = `image:\n  registry: ${MIRROR}\n`;

/** A policy that allows the mirror and names charts/app, on line 3. */
export const policy = (target = {}) => ({
  '.imagegate.yml': `allow: [${MIRROR}]\ntargets:\n  - ${JSON.stringify({ chart: 'charts/app', ...target })}\n`,
});

/** charts/app with `files` changed, installed with `values` as prod.yaml. */
export const release = (files, values, others = {}) =>
  makeRepo({ ...policy({ values: ['prod.yaml'] }), ...chart('charts/app', files), 'prod.yaml': values, ...others });

/** A Chart.yaml whose first dependency is on line 5. */
export const dependingOn = (name, ...dependencies) => ({
  'Chart.yaml':
    `apiVersion: v2\nname: ${name}\nversion: 1.0.0\ndependencies:\n` +
    dependencies.map((each) => `  - ${JSON.stringify({ version: '1.0.0', ...each })}\n`).join(''),
});

export const findingOf = ({ report }, rule) => report.findings.find((finding) => finding.rule === rule);

/** A `helm` that runs `script` before the real one. `renders()` counts the `helm template` calls since it was last asked. */
export function watchHelm(script = '') {
  const log = path.join(tempDir(), 'log');
  fs.writeFileSync(log, '');
  const dir = withProgram('helm', `echo "$1" >> ${log}\n${script}\nexec $REAL "$@"`);
  function renders() {
    const calls = fs.readFileSync(log, 'utf8').split('\n');
    fs.writeFileSync(log, '');
    return calls.filter((call) => call === 'template').length;
  }
  return { env: { PATH: [dir, PATH].join(path.delimiter) }, renders };
}

/** An Argo CD Application for charts/app whose `helm` block starts on line 11. */
export const application = (helm) =>
  'apiVersion: argoproj.io/v1alpha1\nkind: Application\nmetadata:\n  name: app\nspec:\n  destination: {namespace: apps}\n' +
  `  source:\n    repoURL: https://git.example.com/fleet.git\n    path: charts/app\n    helm:\n${helm.replace(/^(?=.)/gm, '      ')}`;

/** A Flux HelmRelease for charts/app with `spec` from line 10 on, and its source. */
export const helmRelease = (spec) =>
  'apiVersion: helm.toolkit.fluxcd.io/v2\nkind: HelmRelease\nmetadata: {name: app, namespace: apps}\nspec:\n' +
  '  interval: 1m\n  chart:\n    spec:\n      sourceRef: {kind: GitRepository, name: fleet}\n      chart: ./charts/app\n' +
  `${spec.replace(/^(?=.)/gm, '  ')}---\napiVersion: source.toolkit.fluxcd.io/v1\nkind: GitRepository\n` +
  'metadata: {name: fleet, namespace: apps}\nspec: {url: https://git.example.com/fleet}\n';
