import fs from 'node:fs';
import path from 'node:path';
import { describe, expect, test } from 'vitest';
import { chart, pod } from '../support/fixtures.js';
import { chartRepository, registry, serve } from '../support/servers.js';
import { documents, encrypted, fleetRepo, messagesOf, policy, yaml } from './objects.js';

const MIRRORED = { image: { registry: 'mirror.example.com' } };
const release = (fields) => ({ name: 'app', chart: './charts/app', ...fields });
const state = (...releases) => yaml({ releases });

/** The first of `files` is the policy's target. */
const repoOf = (files, { environment, ...settings } = {}) =>
  fleetRepo({
    ...chart('charts/app'),
    ...files,
    ...policy({ targets: [{ helmfile: Object.keys(files)[0], environment }], ...settings }),
  });

describe('releases', () => {
  test('files, inline values and set win in that order, and a finding lands on the winner', async () => {
    const values = ['values/app.yaml', { image: { registry: 'ghcr.io', tag: 'inline' } }];
    const repo = repoOf({
      'helmfile.yaml': `${state(release({ values }))}    set:\n      - {name: image.tag, value: 1.20}\n`,
      'values/app.yaml': yaml({ image: { registry: 'file.io', repository: 'file' } }),
    });
    expect((await repo.check()).gating).toEqual([
      `unreplaced-registry ghcr.io/file:1.20 ${repo.at('helmfile.yaml', 'ghcr.io')}`,
    ]);
  });

  test('an environment, a base, inheritance and templates decide what is deployed', async () => {
    const repo = repoOf(
      {
        'deploy/helmfile.yaml.gotmpl': [
          'bases: [../common.yaml]',
          '---',
          'templates:',
          '  default:',
          '    chart: ../charts/app',
          '    values: ["{{`{{ .Release.Name }}`}}.yaml.gotmpl"]',
          '    missingFileHandler: Warn',
          'releases:',
          '{{- range .Values.apps }}',
          '  - {name: {{ . }}, inherit: [{template: default}]}',
          '{{- end }}',
          '  - {name: absent, chart: ../charts/app, installed: false}',
          '  - {name: debug, chart: ../charts/app, condition: debug.enabled}',
        ].join('\n'),
        'common.yaml': yaml({
          environments: {
            prod: { values: ['../envs/prod.yaml', { debug: { enabled: false } }] },
            test: { values: ['/absent'] },
          },
        }),
        'envs/prod.yaml': yaml({ apps: ['web'], registry: 'mirror.example.com' }),
        'deploy/web.yaml.gotmpl':
          'image:\n  tag: {{ .Environment.Name }}-{{ .Release.Name }}\n  registry: {{ .Values.registry }}\n',
      },
      { environment: 'prod' },
    );
    expect(await repo.check()).toMatchObject({ exit: 0, images: ['mirror.example.com/acme/app:prod-web'] });
    repo.write({ 'envs/prod.yaml': yaml({ apps: ['web'], registry: 'ghcr.io' }) });
    expect((await repo.check(['--base', 'main'])).gating).toEqual([
      'unreplaced-registry ghcr.io/acme/app:prod-web deploy/web.yaml.gotmpl:3',
    ]);
  });

  test('included helmfiles get their values and selectors', async () => {
    const values = [{ image: { registry: 'mirror.example.com', tag: '{{ .Values.tag }}' } }];
    const result = await repoOf({
      'helmfile.yaml': yaml({
        helmfiles: [{ path: 'parts/*.gotmpl', values: [{ tag: 'passed' }], selectors: ['name=app'] }],
      }),
      'parts/a.yaml.gotmpl': state(
        release({ chart: '../charts/app', values }),
        release({ name: 'other', chart: '../charts/app' }),
      ),
    }).check();
    expect(result).toMatchObject({ exit: 0, images: ['mirror.example.com/acme/app:passed'] });
  });

  test('remote charts are fetched as any other, at the locked version', async () => {
    const [http, oci] = await Promise.all([chartRepository(), registry()]);
    const versioned = chart('web', { 'templates/pod.yaml': pod('web', 'mirror.example.com/web:{{ .Chart.Version }}') });
    for (const version of ['1.0.0', '1.1.0']) await http.add(versioned, version);
    await oci.addChart(chart('api'));
    const result = await repoOf({
      'helmfile.yaml': yaml({
        repositories: [
          { name: 'plain', url: http.url },
          { name: 'hub', url: `${oci.host}/charts`, oci: true },
        ],
        releases: [
          release({ values: [MIRRORED] }),
          { name: 'web', chart: 'plain/web', version: '~1' },
          { name: 'api', chart: 'hub/api', version: '1.0.0', values: [MIRRORED] },
        ],
      }),
      'helmfile.lock': yaml({ dependencies: [{ name: 'web', repository: http.url, version: '1.0.0' }] }),
    }).check();
    expect(result.images).toEqual(
      ['acme/api:1.0.0', 'acme/app:1.0.0', 'web:1.0.0'].map((name) => `mirror.example.com/${name}`),
    );
  });

  test('patches and plain folders are followed, and a post-renderer is reported', async () => {
    const patch = {
      apiVersion: 'v1',
      kind: 'Pod',
      metadata: { name: 'app' },
      spec: { containers: [{ name: 'c0', image: 'ghcr.io/patched:1' }] },
    };
    const repo = repoOf({
      'helmfile.yaml': state(
        release({ strategicMergePatches: [patch] }),
        release({ name: 'piped', postRenderer: './run.sh' }),
        { name: 'raw', chart: './raw' },
      ),
      'raw/pod.yaml': pod('raw', 'quay.io/raw:1'),
    });
    expect((await repo.check()).gating.toSorted()).toEqual([
      `render-failed ${repo.at('helmfile.yaml', 'postRenderer')}`,
      `unreplaced-registry ghcr.io/patched:1 ${repo.at('helmfile.yaml', 'ghcr.io')}`,
      'unreplaced-registry quay.io/raw:1 raw/pod.yaml:8',
    ]);
  });

  test("templates read files from their own folder, and a base from the state's", async () => {
    const repo = repoOf({
      'helmfile.yaml.gotmpl': documents(
        'bases: [base/base.yaml.gotmpl]\n',
        state(release({ values: ['values/app.gotmpl'] })),
      ),
      'base/base.yaml.gotmpl': 'values: [{tag: {{ readFile "tag.txt" }} }]',
      'tag.txt': 'v7',
      'values/app.gotmpl':
        '{{ if isFile "absent" }}{{ readFile "absent" }}{{ end }}{{ tpl (readFile "../image.txt") . }}',
      'image.txt': 'image: {registry: {{ readFile "registry.txt" }}, tag: {{ .Values.tag }} }',
      'values/registry.txt': 'mirror.example.com',
    });
    expect(await repo.check()).toMatchObject({ exit: 0, images: ['mirror.example.com/acme/app:v7'] });
    repo.write({ 'values/registry.txt': 'ghcr.io' });
    expect(await repo.check(['--base', 'main'])).toMatchObject({ exit: 1, images: ['ghcr.io/acme/app:v7'] });
  });

  test("an environment's secrets beat its values, as stand-ins", async () => {
    const environment = { values: [{ registry: 'mirror.example.com' }], secrets: ['secrets.yaml'] };
    const repo = repoOf({
      'helmfile.yaml.gotmpl': documents(
        yaml({ environments: { default: environment } }),
        state(
          release({ values: [{ password: 'x{{ .Values.password }}', image: { registry: '{{ .Values.registry }}' } }] }),
        ),
      ),
      'secrets.yaml': yaml({ password: encrypted('hunter2'), registry: encrypted('quay.io') }),
    });
    expect((await repo.check()).report.findings).toMatchObject([
      { rule: 'unresolved-image', image: '$ENCRYPTED/acme/app:1.0.0' },
    ]);
  });

  test.each([
    [['--timeout=5m'], []],
    [['--set', 'image.registry=quay.io'], [expect.stringContaining('helmDefaults.args[0]')]],
  ])("Helm's arguments %j are reported only if they change the output", async (args, messages) => {
    const releases = [release({ values: [MIRRORED], dependencies: [] })];
    const repo = repoOf({ 'helmfile.yaml': yaml({ helmDefaults: { args }, releases }) });
    expect(messagesOf(await repo.check(), 'render-failed')).toEqual(messages);
  });

  test.each([
    ['an encrypted key', { secrets: ['secret.yaml'] }, '$ENCRYPTED'],
    ['a secret store', { values: [{ image: { registry: 'ref+vault://secret/registry' } }] }, '$ABSENT'],
  ])('a registry in %s is unresolved', async (_, fields, standIn) => {
    const repo = repoOf({
      'helmfile.yaml': state(release(fields)),
      'secret.yaml': yaml({ image: { registry: encrypted('quay.io') } }),
    });
    expect((await repo.check()).report.findings).toMatchObject([
      { rule: 'unresolved-image', image: `${standIn}/acme/app:1.0.0` },
    ]);
  });

  test.each([
    [
      'an environment that it lacks',
      { 'helmfile.yaml': state(release()) },
      'prod',
      /does not define the environment prod/,
    ],
    ['a base that is the file itself', { 'a.yaml': 'bases: [a.yaml]' }, undefined, /names the file itself/],
    [
      'a cycle',
      { 'a.yaml': 'helmfiles: [b.yaml]', 'b.yaml': 'helmfiles: [a.yaml]' },
      undefined,
      /a.yaml > b.yaml > a.yaml/,
    ],
    [
      'a missing key',
      { 'a.yaml.gotmpl': '#\nx: {{ .Values.absent }}' },
      undefined,
      /a.yaml.gotmpl: template line 2:.*"absent"/,
    ],
  ])('%s is reported', async (_, files, environment, message) => {
    expect(messagesOf(await repoOf(files, { environment }).check(), 'render-failed')).toEqual([
      expect.stringMatching(message),
    ]);
  });
});

describe('confinement', () => {
  const tagged = (tag) =>
    `releases:\n  - name: app\n    chart: ./charts/app\n    values: [{image: {registry: mirror.example.com, tag: "${tag}"}}]\n`;

  test("the environment is the policy's variables, and not the runner's", async () => {
    const repo = repoOf(
      { 'helmfile.yaml.gotmpl': tagged('{{ requiredEnv "TAG" }}{{ env "TOKEN" }}') },
      { variables: { TAG: 'v2' } },
    );
    expect((await repo.check([], { env: { TOKEN: 'hunter2' } })).images).toEqual(['mirror.example.com/acme/app:v2']);
  });

  test('no hook or program that the state names is run, even when a template prints it', async () => {
    const repo = repoOf({ 'helmfile.yaml.gotmpl': '' });
    const mark = path.join(repo.home, 'ran');
    const hooks = [{ events: ['prepare', 'cleanup'], command: 'touch', args: [mark] }];
    const text = yaml({ helmBinary: '/bin/sh', hooks, releases: [release({ hooks, values: [MIRRORED] })] });
    repo.write({ 'helmfile.yaml.gotmpl': `{{ b64dec "${btoa(text)}" }}`, version: `touch ${mark}` });
    expect((await repo.check()).exit).toBe(0);
    expect(fs.existsSync(mark)).toBe(false);
  });

  test.each([
    ['exec', (outside) => tagged(`{{ exec "cat" (list "${outside}") }}`)],
    ['not in this repository', (outside) => tagged(`{{ readFile "${outside}" }}`)],
    ['not in this repository', () => tagged('{{ tpl (readFile "../outside.yaml") . }}')],
    ['not in this repository', () => tagged('{{ isFile "../outside.yaml" }}')],
    ['readFile', (outside) => tagged(`{{ readFile (print "${outside}") }}`)],
    ['by itself', () => tagged('{{ tpl (readFile "helmfile.yaml.gotmpl") . }}')],
    ['fetchSecretValue', (outside) => tagged(`{{ fetchSecretValue "ref+file://${outside}" }}`)],
    ['tpl', () => tagged('{{ tpl "text" . }}')],
    [
      'fetchSecretValue',
      (outside) => `{{ b64dec "${btoa(state(release({ name: `{{ fetchSecretValue "ref+file://${outside}" }}` })))}" }}`,
    ],
    [
      'not in this repository',
      (outside) => documents(`values: [{{ print "${outside}" }}]\n`, tagged('{{ .Values.key }}')),
    ],
    ['not in this repository', () => state(release({ values: ['../outside.yaml'] }))],
  ])('a file outside the repository stays unread: %s', async (cause, stateFor) => {
    const repo = repoOf({ 'helmfile.yaml.gotmpl': '', '../outside.yaml': 'key: hunter2\n' });
    repo.write({ 'helmfile.yaml.gotmpl': stateFor(path.join(repo.home, 'outside.yaml')) });
    const result = await repo.check();
    expect(messagesOf(result, 'render-failed')).toEqual([expect.stringContaining(cause)]);
    expect(result.stdout + result.stderr).not.toContain('hunter2');
  });

  test('a file that is given to tpl is held to the same rules', async () => {
    const repo = repoOf({ 'helmfile.yaml.gotmpl': tagged('{{ tpl (readFile "tag.txt") . }}') });
    repo.write({ '../outside': 'hunter2', 'tag.txt': `{{ fetchSecretValue "ref+file://${repo.home}/outside" }}` });
    const result = await repo.check();
    expect(messagesOf(result, 'render-failed')).toEqual([expect.stringContaining('tag.txt uses fetchSecretValue')]);
    expect(result.stdout).not.toContain('hunter2');
  });

  test('a remote state is not fetched', async () => {
    const server = await serve((_, response) => response.end('releases: []'));
    const result = await repoOf({ 'helmfile.yaml': yaml({ bases: [`${server.url}/base.yaml`] }) }).check();
    expect(messagesOf(result, 'render-failed')).toEqual([expect.stringContaining('not in this repository')]);
    expect(server.requests).toEqual([]);
  });
});
