import fs from 'node:fs';
import path from 'node:path';
import { describe, expect, test, vi } from 'vitest';
import { chart, MIRROR_POLICY, pod } from './support/fixtures.js';
import { DIST, makeRepo, PATH, runNode, tempDir, withProgram } from './support/repo.js';

/** Runs the command through a shell line, which can limit or redirect what it writes. */
function runUnder(repo, shell, args) {
  const script = path.join(repo.home, 'run.cjs');
  const argv = JSON.stringify(['-c', shell, 'sh', process.execPath, path.join(DIST, 'cli.js'), ...args]);
  fs.writeFileSync(
    script,
    `process.exitCode = require('child_process').spawnSync('sh', ${argv}, { stdio: 'inherit' }).status;`,
  );
  return runNode(script, [], { cwd: repo.dir, env: repo.env });
}

describe('a file as people save it gives the result of a clean one', () => {
  const clean = {
    ...MIRROR_POLICY,
    'k8s/a.yaml': pod('a', 'quay.io/a:1'),
    'prod/kustomization.yaml': 'resources:\n  - b.yaml\n',
    'prod/b.yaml': pod('b', 'quay.io/b:1'),
    ...chart('app'),
  };
  const FINDINGS = [
    'unreplaced-registry quay.io/acme/app:1.0.0 app/values.yaml:2',
    'unreplaced-registry quay.io/a:1 k8s/a.yaml:8',
    'unreplaced-registry quay.io/b:1 prod/b.yaml:8',
  ];
  const savedAs = (save, only = /./) =>
    Object.fromEntries(Object.entries(clean).map(([file, text]) => [file, only.test(file) ? save(text) : text]));

  test.each([
    ['CRLF', savedAs((text) => text.replaceAll('\n', '\r\n'))],
    ['a byte order mark', savedAs((text) => `\uFEFF${text}`)],
    ['UTF-16', savedAs((text) => Buffer.from(`\uFEFF${text}`, 'utf16le'), /^(?!app\/)/)],
    ['no final line break', savedAs((text) => text.trimEnd())],
    ['trailing spaces', savedAs((text) => text.replaceAll('\n', '  \n'))],
    ['empty documents', savedAs((text) => `${text}---\n---\n# none\n`)],
    ['a Latin-1 comment', savedAs((text) => Buffer.from(`${text}# café\n`, 'latin1'), /^k8s|^\./)],
    ['a duplicate key', savedAs((text) => `${text.replace('kind: Pod', 'kind: Service')}kind: Pod\n`, /^k8s/)],
  ])('with %s', async (_, files) => expect((await makeRepo(files).check()).gating).toEqual(FINDINGS));

  test('with accents and spaces in its path', async () => {
    const repo = makeRepo(MIRROR_POLICY);
    repo.commit(
      Object.fromEntries(
        Object.entries(clean)
          .slice(1)
          .map(([file, text]) => [`dé mo/${file}`, text]),
      ),
    );
    expect((await repo.check(['--base', 'HEAD~1'])).gating).toEqual(
      FINDINGS.map((line) => line.replace(/ (?=\S+$)/, ' dé mo/')),
    );
  });
});

describe('past a limit a target fails, within 256 MB', () => {
  const head = 'apiVersion: acme.io/v1\nkind: Widget\nmetadata: {name: w}\n';
  const laughs = Array.from(
    { length: 30 },
    (_, level) => `l${level + 1}: &l${level + 1} [*l${level}, *l${level}, *l${level}]\n`,
  );
  const env = { NODE_OPTIONS: '--max-old-space-size=256', IMAGEGATE_RENDER_TIMEOUT: '3' };

  test.each([
    ['aliases expand', () => ({ 'a.yaml': `${head}l0: &l0 [x]\n${laughs.join('')}` })],
    ['nesting', () => ({ 'a.yaml': `${head}spec: ${'['.repeat(100_000)}` })],
    ['a document is larger than 32 MiB', () => ({ 'a.yaml': `${head}spec: ${'x'.repeat(33 << 20)}\n` })],
    [
      'took more than 3 s',
      () => chart('a', { 'templates/pod.yaml': `${'{{ range until 9999 }}'.repeat(3)}${'{{ end }}'.repeat(3)}` }),
    ],
  ])('%s', async (cause, files) => {
    const repo = makeRepo();
    repo.write(files());
    const { report } = await repo.check([], { env });
    expect(report.findings).toMatchObject([{ rule: 'render-failed', message: expect.stringContaining(cause) }]);
  });

  test('a file is larger than 128 MiB', async () => {
    const repo = makeRepo({ 'a.yaml': head });
    fs.truncateSync(path.join(repo.dir, 'a.yaml'), 129 << 20);
    expect((await repo.check([], { env })).report.findings).toMatchObject([
      { message: expect.stringContaining('larger than 128 MiB') },
    ]);
  });

  test('a tool prints more than 128 MiB', async () => {
    const helm = withProgram('helm', '[ "$1" = template ] && exec yes "# more"; exec "$REAL" "$@"');
    const { report } = await makeRepo(chart('a')).check([], {
      env: { NODE_OPTIONS: env.NODE_OPTIONS, PATH: `${helm}:${PATH}` },
    });
    expect(report.findings).toMatchObject([{ message: expect.stringContaining('printed more than 128 MiB') }]);
  });
});

const isRunning = (pid) =>
  fs.existsSync(`/proc/${pid}`) && !fs.readFileSync(`/proc/${pid}/stat`, 'utf8').includes(') Z ');

describe('a run that is cut short never passes, and leaves nothing behind', () => {
  const staged = () => makeRepo({ '.imagegate.yml': 'targets: [{chart: a, set: {x: y}}]\n', ...chart('a') });

  test('when Helm is killed after it has printed', async () => {
    const TMPDIR = tempDir();
    const helm = withProgram('helm', '"$REAL" "$@"; [ "$1" != template ] || kill -9 $$');
    const { exit, report } = await staged().check([], { env: { TMPDIR, PATH: `${helm}:${PATH}` } });
    expect([exit, report.findings[0].message, fs.readdirSync(TMPDIR)]).toEqual([
      1,
      expect.stringContaining('killed by SIGKILL'),
      [],
    ]);
  });

  test.runIf(process.platform === 'linux').each(['SIGINT', 'SIGTERM'])(
    'when the job is cancelled by %s',
    async (signal) => {
      const [TMPDIR, pidFile] = [tempDir(), path.join(tempDir(), 'pid')];
      const helm = withProgram(
        'helm',
        `[ "$1" = template ] || exec "$REAL" "$@"; sleep 600 & echo $! > ${pidFile}; wait`,
      );
      let child;
      const running = staged().check([], {
        env: { TMPDIR, PATH: `${helm}:${PATH}` },
        onStart: (started) => (child = started),
      });
      await vi.waitUntil(() => fs.existsSync(pidFile) && fs.readFileSync(pidFile, 'utf8').endsWith('\n'), 60_000);
      child.kill(signal);
      const { exit, stdout } = await running;
      expect([exit > 128, stdout, fs.readdirSync(TMPDIR)]).toEqual([true, '', []]);
      await vi.waitUntil(() => !isRunning(Number(fs.readFileSync(pidFile, 'utf8'))), 60_000);
    },
  );

  test.runIf(fs.existsSync('/dev/full'))('when the report cannot be written', async () => {
    const result = await runUnder(makeRepo({ 'a.yaml': pod('a', 'a:1') }), '"$@" > /dev/full', ['check']);
    expect(result).toMatchObject({ exit: 2, stderr: expect.stringContaining('no space left') });
  });

  test('when a fix does not fit on the disk', async () => {
    const repo = makeRepo({
      '.imagegate.yml': 'allow: [mirror.example.com]\nmirrors: [{from: quay.io, to: mirror.example.com}]\n',
      'a.yaml': `${pod('a', 'quay.io/a:1')}${'# padding\n'.repeat(1000)}`,
    });
    const { exit } = await runUnder(repo, 'trap "" XFSZ; ulimit -f 1; "$@"', ['fix']);
    expect([exit, repo.git('status', '--porcelain')]).toEqual([2, '']);
  });
});

test.each(['helm', 'git'])('a missing %s gives no verdict, and the remedy', async (missing) => {
  const env = { PATH: missing === 'git' ? tempDir() : withProgram('git', 'exec "$REAL" "$@"') };
  const { exit, stderr } = await makeRepo(chart('a')).check([], { env });
  expect([exit, stderr]).toEqual([2, expect.stringMatching(new RegExp(`${missing}.*install`, 'is'))]);
});

test('a reader that is slow gets the whole of a long report', async () => {
  const images = Array.from({ length: 600 }, (_, index) => `quay.io/app-${index}:1`);
  const repo = makeRepo({ ...MIRROR_POLICY, 'a.yaml': pod('a', ...images) });
  const { stdout } = await runUnder(repo, '"$@" | (sleep 1; cat)', ['check', '--format', 'json']);
  expect(JSON.parse(stdout).findings).toHaveLength(600);
});

test('a full check removes the old renders that it did not use', async () => {
  const repo = makeRepo({ ...chart('kept'), ...chart('edited') });
  const folder = path.join(repo.env.XDG_CACHE_HOME, 'imagegate/renders');
  const edit = (tag) =>
    repo.write({ 'edited/values.yaml': `image: { registry: quay.io, repository: a, tag: ${tag} }` });
  const countAfter = async (...args) => {
    await repo.check(args);
    return fs.readdirSync(folder).length;
  };
  expect(await countAfter()).toBe(2);
  for (const name of fs.readdirSync(folder)) fs.utimesSync(path.join(folder, name), 0, 0);
  edit('b');
  expect(await countAfter('edited')).toBe(3);
  edit('c');
  expect(await countAfter()).toBe(3);
});
