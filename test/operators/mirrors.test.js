import { describe, expect, test } from 'vitest';
import { pod } from '../support/fixtures.js';
import { check, DIGEST, manifest, mirroredRepo } from './support.js';

const policy = (text) => ({ '.imagegate.yml': `allow: [mirror.example.com]\n${text}\n` });
const inOrder = ({ report }) =>
  report.images.toSorted((a, b) => a.container.localeCompare(b.container)).map(({ image }) => image);

/** Checks that each key of `names` is pulled as its value. */
async function expectPulled(files, names) {
  const result = await check({ ...files, 'app/pod.yaml': pod('app', ...Object.keys(names)) });
  expect(inOrder(result)).toEqual(Object.values(names));
  return result;
}

describe("the policy's overrides", () => {
  test('apply once, by the longest prefix of whole segments, and never to an invalid or hidden name', async () => {
    const rewrites = [
      'quay.io, to: ghcr.io/q',
      'quay.io/acme, to: mirror.example.com',
      'ghcr.io, to: mirror.example.com/gh',
      'docker.io, to: mirror.example.com/hub',
    ];
    await expectPulled(policy(`overrides:\n${rewrites.map((rewrite) => `  - { from: ${rewrite} }`).join('\n')}`), {
      'quay.io/acme/a:1': 'mirror.example.com/a:1',
      'quay.io/acme-labs/a:1': 'ghcr.io/q/acme-labs/a:1',
      'redis:${TAG}': 'mirror.example.com/hub/library/redis:${TAG}',
      '${REGISTRY}/a:1': '${REGISTRY}/a:1',
      'quay.io/Acme/a:1': 'quay.io/Acme/a:1',
    });
  });

  test("a variant's overrides and variables go first, and stay in the variant", async () => {
    const { report } = await check({
      ...policy(`variables: { TAG: '1' }
overrides: [{ from: quay.io/acme, to: mirror.example.com/all }]
variants:
  edge:
    targets: [{ manifests: edge }]
    variables: { TAG: '2' }
    overrides: [{ from: quay.io, to: mirror.example.com/edge }]`),
      'edge/pod.yaml': pod('a', 'quay.io/acme/a:$TAG'),
      'cloud/pod.yaml': pod('a', 'quay.io/acme/a:$(TAG)'),
    });
    expect(Object.fromEntries(report.images.map(({ variant, image }) => [variant ?? 'none', image]))).toEqual({
      edge: 'mirror.example.com/edge/acme/a:2',
      none: 'mirror.example.com/all/a:1',
    });
  });

  test('a fault is reported where its part of the name is written', async () => {
    const { found } = await check({
      ...policy(
        'rules: { mutable-tag: error }\nvariables:\n  TAG: a b\noverrides:\n  - from: quay.io\n    to: ghcr.io/q',
      ),
      'pod.yaml': pod('a', 'quay.io/a:latest', 'mirror.example.com/b:${TAG}'),
    });
    expect(found('unreplaced-registry')).toEqual(['error to: ghcr.io/q']);
    expect(found('mutable-tag')).toEqual(['error image: quay.io/a:latest']);
    expect(found('invalid-image')).toEqual(['error TAG: a b']);
  });

  test('fix keeps a variable in the tag', async () => {
    const repo = mirroredRepo({
      ...policy("variables: { TAG: '1' }\nmirrors: [{ from: quay.io, to: mirror.example.com }]"),
      'pod.yaml': pod('a', 'quay.io/a:${TAG}'),
    });
    await repo.run(['fix']);
    expect(repo.read('pod.yaml')).toBe(pod('a', 'mirror.example.com/a:${TAG}'));
  });
});

describe('OpenShift', () => {
  const set = (kind, list, ...items) =>
    manifest('config.openshift.io/v1', kind, 'set', {
      [list]: items.map(([source, ...mirrors]) => ({ source, mirrors })),
    });
  const byTag = (...items) => set('ImageTagMirrorSet', 'imageTagMirrors', ...items);

  test('the most specific source wins, with its first mirror, and only for its kind of reference', async () => {
    const tags = byTag(
      ['*.example.org', 'mirror.example.com/any'],
      ['a.example.org/x', 'mirror.example.com/x', 'other.example.com'],
      ['docker.io/redis', 'mirror.example.com/r'],
    );
    const digests = set('ImageContentSourcePolicy', 'repositoryDigestMirrors', ['quay.io', 'mirror.example.com/q']);
    const { report } = await expectPulled(
      { 'cluster/sets.yaml': `${tags}---\n${digests}` },
      {
        'a.example.org/x/a:1': 'mirror.example.com/x/a:1',
        'a.example.org/xy:1': 'mirror.example.com/any/xy:1',
        [`a.example.org/x/a@${DIGEST}`]: `a.example.org/x/a@${DIGEST}`,
        [`quay.io/a:1@${DIGEST}`]: `mirror.example.com/q/a:1@${DIGEST}`,
        'quay.io/a:1': 'quay.io/a:1',
        'redis:7': 'redis:7',
      },
    );
    expect(report.notes.join()).toContain('still try the source');
  });

  test('a set covers only its own variant', async () => {
    const { gating } = await check({
      ...policy('variants: { a: { targets: [{ manifests: a }] }, b: { targets: [{ manifests: b }] } }'),
      'a/set.yaml': byTag(['quay.io', 'mirror.example.com']),
      'a/pod.yaml': pod('a', 'quay.io/a:1'),
      'b/pod.yaml': pod('b', 'quay.io/b:1'),
    });
    expect(gating).toEqual(['unreplaced-registry quay.io/b:1 b/pod.yaml:8']);
  });

  test('a set covers only the cluster whose root leads to it', async () => {
    const flux = (name) =>
      manifest('kustomize.toolkit.fluxcd.io/v1', 'Kustomization', name, {
        path: name,
        sourceRef: { kind: 'GitRepository', name: 'flux-system' },
      });
    const { gating } = await check({
      'clusters/one/all.yaml': `${flux('mirrors')}---\n${flux('a')}`,
      'clusters/two/all.yaml': flux('b'),
      'mirrors/set.yaml': byTag(['quay.io', 'mirror.example.com']),
      'a/pod.yaml': pod('a', 'quay.io/a:1'),
      'b/pod.yaml': pod('b', 'quay.io/b:1'),
    });
    expect(gating).toEqual(['unreplaced-registry quay.io/b:1 b/pod.yaml:8']);
  });

  test("the policy's variables reach a set, and a mirror's last slash is its own fault", async () => {
    const { found } = await check({
      ...policy('variables: { MIRROR: mirror.example.com }'),
      'set.yaml': byTag(['quay.io', '${MIRROR}'], ['ghcr.io', 'mirror.example.com/gh/']),
      'pod.yaml': pod('a', 'quay.io/a:1', 'ghcr.io/b:1'),
    });
    expect(found('unresolved-image')).toEqual([]);
    expect(found('invalid-image')).toEqual(['error - mirror.example.com/gh/']);
  });

  test('deleting a set gates on the images that it covered', async () => {
    const repo = mirroredRepo({
      'cluster/set.yaml': byTag(['quay.io', 'mirror.example.com']),
      'app/pod.yaml': pod('a', 'quay.io/a:1'),
    });
    repo.commit({ 'cluster/set.yaml': null });
    expect((await repo.check(['--base', 'HEAD~1'])).gating).toEqual(['unreplaced-registry quay.io/a:1 app/pod.yaml:8']);
  });

  test('a set of the wrong shape is render-failed on its line', async () => {
    const wrong = manifest('config.openshift.io/v1', 'ImageTagMirrorSet', 'set', {
      imageTagMirrors: [{ source: 'a.io', mirrors: 'b.io' }],
    });
    expect((await check({ 'set.yaml': wrong })).found('render-failed')).toEqual(['error mirrors: b.io']);
  });
});

describe("the nodes' own files", () => {
  const PASSWORD = 'hunter2';
  const naming = (file) => policy(`overrides: [{ file: ${file} }]`);

  test('containerd', async () => {
    const { stdout } = await expectPulled(
      {
        ...naming('certs.d'),
        'certs.d/docker.io/hosts.toml': `server = "https://registry-1.docker.io"\n[host."https://me:${PASSWORD}@mirror.example.com/v2/hub"]\noverride_path = true\n`,
        'certs.d/quay.io/hosts.toml': '[host."https://mirror.example.com"]\ncapabilities = ["pull"]\n',
        'certs.d/ghcr.io/hosts.toml': 'server = "https://mirror.example.com:5000"\n',
        'certs.d/_default/hosts.toml': '[host."mirror.example.com"]\n',
      },
      {
        'redis:7': 'mirror.example.com/hub/library/redis:7',
        'quay.io/a:1': 'quay.io/a:1',
        [`quay.io/a@${DIGEST}`]: `mirror.example.com/a@${DIGEST}`,
        'ghcr.io/b:1': 'mirror.example.com:5000/b:1',
        'gcr.io/c:1': 'mirror.example.com/c:1',
      },
    );
    expect(stdout).not.toContain(PASSWORD);
  });

  const REGISTRIES = `mirrors:
  docker.io:
    endpoint: [https://index.docker.io, https://mirror.example.com]
    rewrite:
      '^rancher/(.*)': 'k3s/$1'
      '^(?P<org>grafana)/(a+)+$': '\${org}-labs/$2'
  ghcr.io:
  '*':
    endpoint: [https://mirror.example.com/v2/all]
configs:
  mirror.example.com:
    auth: { username: me, password: ${PASSWORD} }
`;

  test('k3s', async () => {
    const backtracking = `grafana/${'a'.repeat(60)}b:1`;
    const { stdout } = await expectPulled(
      { ...naming('registries.yaml'), 'registries.yaml': REGISTRIES },
      {
        'rancher/pause:3': 'mirror.example.com/k3s/pause:3',
        'grafana/aa:1': 'mirror.example.com/grafana-labs/aa:1',
        [backtracking]: `mirror.example.com/${backtracking}`,
        'ghcr.io/b:1': 'ghcr.io/b:1',
        'quay.io/a:1': 'mirror.example.com/all/a:1',
      },
    );
    expect(stdout).not.toContain(PASSWORD);
  });

  test('a finding on a line of such a file does not quote a login', async () => {
    const repo = mirroredRepo({
      ...naming('registries.yaml'),
      'registries.yaml': `mirrors:\n  quay.io:\n    endpoint: ["https://me:${PASSWORD}@elsewhere.example.com"]\n`,
      'pod.yaml': pod('a', 'quay.io/a:1'),
    });
    for (const args of [['check'], ['check', '--format', 'markdown'], ['explain', 'quay.io/a']]) {
      const { stdout } = await repo.run(args);
      expect(stdout).toContain('elsewhere.example.com/a:1');
      expect(stdout).not.toContain(PASSWORD);
    }
  });

  test('removing a mirror from the file gates on the images that it covered', async () => {
    const repo = mirroredRepo({
      ...naming('nodes/registries.yaml'),
      'nodes/registries.yaml': REGISTRIES,
      'app/pod.yaml': pod('a', 'quay.io/a:1'),
    });
    repo.commit({ 'nodes/registries.yaml': 'mirrors: {}\n' });
    expect((await repo.check(['--base', 'HEAD~1'])).gating).toEqual(['unreplaced-registry quay.io/a:1 app/pod.yaml:8']);
  });

  test.each([
    ['a.io/hosts.toml', `\nauthorization = "Basic ${PASSWORD}\n`, 'a.io/hosts.toml:2 is not valid TOML'],
    [
      'a.io/hosts.toml',
      `[host."https://me:${PASSWORD}@b.io"]\ncapabilities = "pull"\n`,
      'a.io/hosts.toml:2: the value must be a list',
    ],
    ['nodes/hosts.toml', '', 'a folder named for its registry'],
    ['registries.yaml', `configs:\n  password: *${PASSWORD}\n`, 'registries.yaml:2 is not valid YAML'],
    [
      'registries.yaml',
      `mirrors:\n  a.io:\n    endpoint: ${PASSWORD}\n`,
      'registries.yaml:3: mirrors.a.io.endpoint must be a list',
    ],
    ['registries.yaml', 'mirrors:\n  a.io:\n    rewrite:\n      (: b\n', 'registries.yaml:4:'],
  ])('a broken %s gives no verdict, case %#', async (file, text, message) => {
    const { exit, stderr } = await check({ ...naming(file), [file]: text, 'app/pod.yaml': pod('a', 'a.io/a:1') });
    expect([exit, stderr]).toEqual([2, expect.stringContaining(message)]);
    expect(stderr).not.toContain(PASSWORD);
  });

  test.each(['missing.yaml', '../outside.yaml'])('%s gives no verdict, on the line of the policy', async (file) => {
    const { exit, stderr } = await check({ ...naming(file), 'pod.yaml': pod('a', 'a.io/a:1') });
    expect([exit, stderr]).toEqual([2, expect.stringContaining('.imagegate.yml:2: cannot read')]);
  });
});
