import fs from 'node:fs';
import path from 'node:path';
import { describe, expect, test } from 'vitest';
import { pod } from '../support/fixtures.js';
import { makeRepo, PATH, tempDir, withProgram } from '../support/repo.js';
import { gitServer, serve, serveFolder, folderOf } from '../support/servers.js';
import {
  BASE,
  builtin,
  checked,
  component,
  deployment,
  layered,
  MIRROR,
  placeOf,
  policy,
  repoOf,
  resource,
  ROOT,
  yaml,
} from './support.js';

const TO_MIRROR = { images: [{ name: 'nginx', newName: `${MIRROR}/nginx` }] };

const HAS_KUBECTL = PATH.split(path.delimiter).some((dir) => fs.existsSync(path.join(dir, 'kubectl')));

/** An environment whose PATH has git, and no other program but those in `dirs`. */
const withOnly = (...dirs) => ({ PATH: [withProgram('git', 'exec "$REAL" "$@"'), ...dirs].join(path.delimiter) });

/** The real Kustomize, behind a script that notes each build and its environment. */
function watched() {
  const log = path.join(tempDir(), 'log');
  const env = withOnly(withProgram('kustomize', `{ echo "run $1"; export -p; } >> ${log}\nexec "$REAL" "$@"`));
  const read = () => fs.readFileSync(log, 'utf8');
  return { env, read, builds: () => read().split('run build').length - 1 };
}

async function failure(files, args) {
  const result = await checked(files, args);
  const [finding, ...others] = result.of('render-failed');
  expect([result.exit, others]).toEqual([1, []]);
  expect(finding.message).not.toMatch(/imagegate-|\/tree\b/);
  return { ...result, message: finding.message, place: placeOf(finding) };
}

describe('a broken kustomization', () => {
  test.each([
    ['a missing file', { resources: ['web.yaml', 'gone.yaml'] }, 'gone.yaml', /base\/gone.yaml does not exist/],
    ['a folder of plain files', { resources: ['web.yaml', '../plain'] }, '../plain', /folder without a kustomization/],
    ['an unknown field', { images: [{ name: 'nginx', nwName: 'x' }] }, 'nwName', /unknown field "nwName"/],
    [
      'a tag that is a number',
      {
        images: [
          { name: 'a', newTag: 'x' },
          { name: 'nginx', newTag: 1.2 },
        ],
      },
      '1.2',
      /Write it as "1.2"/,
    ],
    [
      'a patch for nothing',
      { patches: [{ patch: deployment('web', {}) }, { path: 'other.yaml' }] },
      'other.yaml',
      /no resource matches/,
    ],
    ['a broken pattern', { images: [{ name: 'a(', newTag: 'x' }] }, 'a(', /regular expression/],
    ['a Component as a resource', { resources: ['web.yaml', '../part'] }, '../part', /Component/],
    ['a file above its folder', { resources: ['../plain/pod.yaml'] }, 'pod.yaml', /unrestricted: true/],
    ['a cycle', { resources: ['../prod'] }, '../prod', /include each other: prod\/kustomization.yaml > base/],
  ])('with %s is reported on its line', async (_, base, line, why) => {
    const { place, message, at } = await failure({
      ...layered({}, base),
      ...policy({ targets: [{ kustomize: 'prod' }], exclude: ['plain/**', 'base/other.yaml'] }),
      'plain/pod.yaml': pod('plain', `${MIRROR}/a:1`),
      'base/other.yaml': deployment('other', {}),
      'part/kustomization.yaml': component({ namePrefix: 'a' }),
    });
    expect([place, message]).toEqual([at(BASE, line), expect.stringMatching(why)]);
  });

  test('with a syntax error is reported on that line of the file', async () => {
    const { place } = await failure({ ...layered(), 'base/web.yaml': `${pod('a', 'b')}---\nkind: Pod\nspec: "open\n` });
    expect(place).toMatch(/^base\/web.yaml:1[12]$/);
  });

  test('with a repeated key is reported on that line of the file', async () => {
    const { place } = await failure({ ...layered(), 'base/web.yaml': `${pod('a', 'one:1')}      image: two:1\n` });
    expect(place).toBe('base/web.yaml:9');
  });

  test('that is no YAML still keeps its base from being judged alone', async () => {
    const { gating } = await checked({ ...layered(), [ROOT]: 'resources:\n  - ../base\n bad: indent\n' });
    expect(gating).toEqual([`render-failed ${ROOT}:3`]);
  });

  test('that is no YAML is reported also when a key is very long', async () => {
    const text = `resources:\n  - ../base\n bad: indent\n${'a'.repeat(50_000)}: b\n`;
    expect((await checked({ ...layered(), [ROOT]: text })).gating).toEqual([`render-failed ${ROOT}:3`]);
  });

  test('with two files is refused, as Kustomize refuses it', async () => {
    const { message } = await failure({ ...layered(), 'base/kustomization.yml': 'resources: []\n' });
    expect(message).toMatch(/both base\/kustomization.yaml and base\/kustomization.yml/);
  });

  test('does not keep the others from being judged', async () => {
    const { gating } = await checked({ ...layered(), 'broken/kustomization.yaml': 'resources: [gone.yaml]\n' });
    expect(gating.toSorted()).toEqual([
      'render-failed broken/kustomization.yaml:1',
      'unreplaced-registry nginx:1.27 base/web.yaml:10',
    ]);
  });

  const SECRET = resource('Secret', 'login', { stringData: { password: 'hunter2' } });
  const source = { kind: 'Secret', fieldPath: 'stringData.password' };
  const targets = [{ select: { kind: 'Secret' } }];
  test.each([
    { secretGenerator: [{ name: 'a', literals: ['hunter2'] }] },
    { patches: [{ patch: 'stringData: {password: hunter2}' }] },
    { replacements: [{ source: { ...source, options: { delimiter: 'x', index: 4 } }, targets }] },
    { replacements: [{ source: { ...source, fieldPath: 'stringData.password.below' }, targets }] },
  ])("never quotes a Secret's data: %j", async (base) => {
    const { stdout } = await failure({ ...layered({}, base), 'base/web.yaml': SECRET });
    expect(stdout).not.toContain('hunter2');
  });
});

describe('files as people save them', () => {
  const utf16 = (text) => Buffer.from(`\uFEFF${text}`, 'utf16le');
  test.each([
    ['a byte order mark', (text) => `\uFEFF${text}`],
    ['CRLF', (text) => text.replaceAll('\n', '\r\n')],
    ['UTF-16', utf16],
  ])('with %s give the clean result', async (_, save) => {
    const files = {
      ...layered({ ...TO_MIRROR, patches: [{ path: 'é p.yaml' }] }),
      'prod/é p.yaml': deployment('web', { log: 'fluentd:1' }),
    };
    const { gating, images } = await checked(
      Object.fromEntries(Object.entries(files).map(([name, text]) => [name, save(text)])),
    );
    expect(gating).toEqual(['unreplaced-registry fluentd:1 prod/é p.yaml:10']);
    expect(images).toEqual(['fluentd:1', `${MIRROR}/nginx:1.27`]);
  });

  test('with names that look like flags or URLs are read as files', async () => {
    const { images } = await checked({
      '--help/Kustomization': yaml({ bases: ['-x.yaml', 'git@host.yaml'] }),
      '--help/-x.yaml': pod('a', 'one:1'),
      '--help/git@host.yaml': pod('b', 'two:1'),
    });
    expect(images).toEqual(['one:1', 'two:1']);
  });

  test('through a linked folder start from where it really is', async () => {
    const repo = repoOf({ ...layered(), 'deep/er/kustomization.yaml': yaml({ resources: ['link'] }) });
    fs.symlinkSync('../../prod', path.join(repo.dir, 'deep/er/link'));
    const { gating, report } = await repo.check();
    expect([gating, report.targets.map(({ name }) => name)]).toEqual([
      ['unreplaced-registry nginx:1.27 base/web.yaml:10'],
      ['deep/er'],
    ]);
  });
});

test('a Flux Kustomization that is saved as kustomization.yaml is followed, not built', async () => {
  const spec = { path: './prod', sourceRef: { kind: 'GitRepository', name: 'flux-system' }, ...TO_MIRROR };
  const { gating, images } = await checked({
    ...layered(),
    'flux/kustomization.yaml': resource('Kustomization', 'apps', { spec }, 'kustomize.toolkit.fluxcd.io/v1'),
  });
  expect([gating, images]).toEqual([[], [`${MIRROR}/nginx:1.27`]]);
});

describe('untrusted content', () => {
  const naming = (location) => [
    { resources: [location] },
    { reſources: [location] },
    { crds: [location] },
    { openapi: { path: location } },
    { patchesStrategicMerge: [location] },
    { replacements: [{ path: location }] },
    { configMapGenerator: [{ name: 'a', files: [`key=${location}`] }] },
    { secretGenerator: [{ name: 'a', Env: location }] },
    { transformers: [builtin('PatchTransformer', { PATH: location })] },
    { generators: [builtin('ConfigMapGenerator', { files: [location] })] },
    { helmCharts: [{ name: 'app', valuesFile: location }] },
  ];
  const asTargets = (kustomizations) => ({
    ...Object.fromEntries(kustomizations.map((fields, index) => [`k${index}/kustomization.yaml`, yaml(fields)])),
    ...policy({ targets: kustomizations.map((_, index) => ({ kustomize: `k${index}`, unrestricted: true })) }),
  });

  test('no field reads outside the repository, even without the load restrictor', async () => {
    const outside = path.join(folderOf({ 'pod.yaml': pod('outside', 'outside:1') }), 'pod.yaml');
    const kustomizations = [outside, `${'../'.repeat(12)}${outside.slice(1)}`].flatMap(naming);
    const { of, images } = await checked(asTargets(kustomizations));
    expect(of('render-failed').map(({ message }) => message)).toEqual(
      kustomizations.map(() => expect.stringContaining('outside the repository')),
    );
    expect(images).toEqual([]);
  });

  test('a link out of the repository is not followed', async () => {
    const repo = repoOf(layered({}, { resources: ['link.yaml'] }));
    fs.symlinkSync(
      path.join(folderOf({ 'pod.yaml': pod('outside', 'outside:1') }), 'pod.yaml'),
      path.join(repo.dir, 'base/link.yaml'),
    );
    const { gating, images } = await repo.check();
    expect(gating).toContain('render-failed base/link.yaml:1');
    expect(images).not.toContain('outside:1');
  });

  test('offline, no field opens a connection', async () => {
    const server = await serve((_, response) => response.end(pod('remote', 'remote:1')));
    const kustomizations = [...naming(`${server.url}/pod.yaml`), { components: [`${server.url}/org/repo//part`] }];
    const { of } = await checked(asTargets(kustomizations), ['--offline']);
    expect([of('render-failed').length, server.requests]).toEqual([kustomizations.length, []]);
  });

  test('a folder of plugins cannot patch in a path that escapes', async () => {
    const patch = yaml([{ op: 'replace', path: '/path', value: '../../outside.yaml' }]);
    const { message } = await failure({
      ...layered({ transformers: ['plugins'] }),
      'prod/plugins/kustomization.yaml': yaml({
        resources: ['p.yaml'],
        patches: [{ patch, target: { name: 'plugin' } }],
      }),
      'prod/plugins/p.yaml': builtin('PatchTransformer', { path: 'harmless.yaml' }),
    });
    expect(message).toContain('outside the repository');
  });

  test('an exec function is refused by name, and not run', async () => {
    const ran = path.join(tempDir(), 'ran');
    const annotations = { 'config.kubernetes.io/function': yaml({ exec: { path: 'touch', args: [ran] } }) };
    const { message, place, at } = await failure({
      ...layered({ generators: ['fn.yaml'] }),
      'prod/fn.yaml': yaml({ apiVersion: 'example.com/v1', kind: 'Decrypt', metadata: { name: 'fn', annotations } }),
    });
    expect([message, place]).toEqual([
      expect.stringMatching(/Decrypt is a Kustomize plugin/),
      at('prod/fn.yaml', 'kind'),
    ]);
    expect(fs.existsSync(ran)).toBe(false);
  });

  test("Kustomize gets no token, the tree is not written to, and the cache holds no Secret's data", async () => {
    const kustomize = watched();
    const files = layered({ ...TO_MIRROR, secretGenerator: [{ name: 'a', literals: ['password=hunter2'] }] });
    const { repo, exit } = await checked(files, [], { env: { ...kustomize.env, GITHUB_TOKEN: 'the-token' } });
    const cache = fs
      .readdirSync(repo.env.XDG_CACHE_HOME, { recursive: true, withFileTypes: true })
      .filter((entry) => entry.isFile());
    const cached = cache.map(({ parentPath, name }) => fs.readFileSync(path.join(parentPath, name), 'utf8')).join();
    expect([exit, repo.git('status', '--porcelain', '--ignored')]).toEqual([0, '']);
    expect(kustomize.read()).not.toContain('the-token');
    expect(cached).toContain(`${MIRROR}/nginx`);
    expect(cached).not.toMatch(new RegExp(`hunter2|${btoa('hunter2')}`));
  });
});

describe('remote resources', () => {
  test("a base is fetched at its ref, findings point at the user's line, and its own entries are not the user's", async () => {
    const upstream = makeRepo(layered({ images: [{ name: 'unused', newTag: 'x' }] }));
    upstream.git('tag', 'v1');
    upstream.commit({ 'base/web.yaml': deployment('web', { web: 'later:1' }) });
    const server = await gitServer(upstream.home);
    const { gating, report } = await checked({
      [ROOT]: yaml({ namespace: 'a', resources: [`${server.url}/repo//prod?ref=v1`] }),
    });
    expect(gating).toEqual([`unreplaced-registry nginx:1.27 ${ROOT}:3`]);
    expect(report.findings[0].fix.description).toContain('add an images entry with name: nginx');
  });

  test('a file is fetched, and entries apply to it', async () => {
    const server = await serveFolder(folderOf({ 'release.yaml': pod('app', 'nginx:1', 'redis:7') }));
    const { gating, images } = await checked({
      [ROOT]: yaml({ resources: [`${server.url}/release.yaml`], ...TO_MIRROR }),
    });
    expect([gating, images]).toEqual([[`unreplaced-registry redis:7 ${ROOT}:2`], [`${MIRROR}/nginx:1`, 'redis:7']]);
  });

  test('`sources` puts a folder in the place of a base, however its URL is spelled', async () => {
    const urls = [
      'github.example.com/acme/up//base?ref=v1',
      'github.example.com/acme/up.git/base',
      'github.example.com/acme/up/base?version=v1',
    ];
    const { report } = await checked(
      {
        ...Object.fromEntries(
          urls.map((url, index) => [`k${index}/kustomization.yaml`, yaml({ resources: [`https://${url}`] })]),
        ),
        'vendor/base/kustomization.yaml': yaml({ resources: ['pod.yaml'] }),
        'vendor/base/pod.yaml': pod('app', `${MIRROR}/app:1`),
        ...policy({
          sources: [{ from: 'https://github.example.com/acme/up', to: './vendor' }],
          exclude: ['vendor/**'],
        }),
      },
      ['--offline'],
    );
    expect([report.findings, report.images.map(({ target }) => target)]).toEqual([[], ['k0', 'k1', 'k2']]);
  });
});

describe('the tool', () => {
  test.each([
    ['entries that apply cost no further build', TO_MIRROR.images, 1],
    ['all idle entries share one', [...TO_MIRROR.images, ...['a', 'b', 'c'].map((name) => ({ name, newTag: 'x' }))], 2],
  ])('%s, and a second run none', async (_, images, builds) => {
    const { env, ...kustomize } = watched();
    const { repo, stdout } = await checked(layered({ images }, {}, { web: 'nginx:1', other: 'redis:7' }), [], { env });
    expect(kustomize.builds()).toBe(builds);
    expect((await repo.check([], { env })).stdout).toBe(stdout);
    expect(kustomize.builds()).toBe(builds);
  });

  test.skipIf(!HAS_KUBECTL)('kubectl stands in for Kustomize', async () => {
    const env = withOnly(withProgram('kubectl', 'exec "$REAL" "$@"'));
    const { gating } = await checked(layered({ images: [{ name: 'ngnix', newTag: 'x' }] }), [], { env });
    expect(gating.toSorted()).toEqual([
      `ineffective-override ${ROOT}:4`,
      'unreplaced-registry nginx:1.27 base/web.yaml:10',
    ]);
  });

  test('with neither there is no verdict', async () => {
    const { exit, stderr } = await checked(layered(), [], { env: withOnly() });
    expect([exit, stderr]).toEqual([2, expect.stringContaining('neither kustomize nor kubectl')]);
  });

  test('a build that is killed is no pass', async () => {
    const env = withOnly(withProgram('kustomize', '[ "$1" = version ] || kill -9 $$'));
    const { gating } = await checked(layered(TO_MIRROR), [], { env });
    expect(gating).toEqual([`render-failed ${ROOT}:1`]);
  });
});

describe('a change', () => {
  const inputs = {
    'part/kustomization.yaml': component({ patches: [{ path: 'patch.yaml' }] }),
    'part/patch.yaml': deployment('web', { web: 'nginx:1.28' }),
    'base/a.env': 'A=b\n',
    'base/plugins/kustomization.yaml': yaml({ resources: ['plugin.yaml'] }),
    'base/plugins/plugin.yaml': builtin('PatchTransformer', { path: 'by-plugin.yaml' }),
    'base/by-plugin.yaml': deployment('web', { web: 'nginx:1.29' }),
  };
  const base = { configMapGenerator: [{ name: 'a', envs: ['a.env'] }], transformers: ['plugins'] };

  test('touches the overlay through every file that it reads, and through no other', async () => {
    const repo = repoOf({ ...layered({ ...TO_MIRROR, components: ['../part'] }, base), ...inputs });
    const touchedBy = async (changes) => {
      const before = repo.git('rev-parse', 'HEAD');
      repo.commit(changes);
      return (await repo.check(['--base', before])).report.targets.map(({ name }) => name);
    };
    for (const file of [BASE, ...Object.keys(inputs)]) {
      expect([file, await touchedBy({ [file]: `${repo.read(file)}# changed\n` })]).toEqual([file, ['prod']]);
    }
    expect(await touchedBy({ 'base/README.md': 'Notes\n' })).toEqual([]);
    expect(await touchedBy({ 'base/a.env': null })).toEqual(['prod']);
  });
});
