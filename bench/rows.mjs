// A row fills a workspace and says what to run there: `args` for the CLI, `inputs` for the Action, the expected `exit`
// code, and `peers`. `size` is at scale 1.
import fs from 'node:fs';
import path from 'node:path';
import { conftest, helmAlone, helmIntoConftest, PARALLELISM, template } from './contenders.mjs';
import { charts, cluster } from './inputs/charts.mjs';
import { documents, manifests, pod } from './inputs/manifests.mjs';
import { times } from './inputs/random.mjs';
import { registryWith } from './inputs/registry.mjs';
import { pipeline } from './measure.mjs';

const MIRROR = 'mirror.example.com';
const UPSTREAM = 'quay.io';
const FULL_CHECK = { args: ['check', '--offline'], inputs: { offline: true } };

const policy = (content) => [['.imagegate.yml', JSON.stringify(content)]];
const tracked = (workspace, ...globs) =>
  workspace
    .git('ls-files', '-z', '--', ...globs)
    .split('\0')
    .filter(Boolean);

/** Commits generated files, or a copy of the user's folder, under a policy. */
function fill(workspace, generated, folder, content) {
  const filter = (source) => !/^\.(git|imagegate\.ya?ml)$/.test(path.basename(source));
  if (folder) fs.cpSync(folder, workspace.dir, { recursive: true, verbatimSymlinks: true, filter });
  else workspace.write(generated);
  workspace.write(policy(content));
  return workspace.commit();
}

/** Removes the charts that Helm cannot render as they are, which the peer would fail on. Gives the others. */
async function keepRenderable(workspace) {
  const all = tracked(workspace, '*/Chart.yaml').map((file) => path.dirname(file));
  const kept = [];
  for (const chart of all.filter((dir) => !all.some((outer) => dir.startsWith(`${outer}/`)))) {
    const { exit } = await pipeline([template(chart)], { cwd: workspace.dir, env: workspace.env });
    if (exit === 0) kept.push(chart);
    else workspace.git('rm', '-r', '--quiet', '--', chart);
  }
  if (kept.length === 0) throw new Error('No chart in a folder below the given one renders offline.');
  return kept;
}

const manifestsRow = (size) => ({
  size,
  unit: 'MB of manifests',
  takesFolder: true,
  prepare(workspace, megabytes, folder) {
    fill(workspace, manifests(megabytes, MIRROR), folder, { allow: [MIRROR] });
    const files = tracked(workspace, '*.yaml', '*.yml', ':!.imagegate.yml');
    return {
      ...FULL_CHECK,
      exit: 0,
      peers: [1, PARALLELISM].map((processes) => conftest(workspace, files, processes)),
    };
  },
});

const chartsRow = ({ findings = false, cached = false }) => ({
  size: 40,
  unit: 'charts',
  takesFolder: true,
  async prepare(workspace, count, folder) {
    const allow = folder && !findings ? ['*'] : [MIRROR];
    fill(workspace, charts(count, findings ? UPSTREAM : MIRROR), folder, { allow });
    const dirs = await keepRenderable(workspace);
    const peers = [helmIntoConftest(workspace, dirs), helmAlone(workspace, dirs)];
    return { ...FULL_CHECK, exit: findings ? 1 : 0, cached, peers };
  },
});

const pullRequestRow = (size) => ({
  size,
  unit: 'charts, one changed',
  prepare(workspace, count) {
    const base = fill(workspace, charts(count, MIRROR), undefined, { allow: [MIRROR] });
    const values = 'charts/app-0/values.yaml';
    workspace.write([
      [values, fs.readFileSync(path.join(workspace.dir, values), 'utf8').replace('tag: 1.0.0', 'tag: 1.0.1')],
    ]);
    workspace.commit();
    const peers = [helmIntoConftest(workspace, ['charts/app-0'])];
    return { ...FULL_CHECK, args: [...FULL_CHECK.args, '--base', base], base, exit: 0, peers };
  },
});

const verifyRow = (size) => ({
  size,
  unit: 'images',
  async prepare(workspace, count) {
    const names = times(count, (index) => `app-${index}`);
    const host = await registryWith(names, workspace.signal);
    const pods = documents(names.map((name) => pod(name, `${host}/${name}:1`)));
    fill(workspace, [['pods.yaml', pods]], undefined, { allow: [host] });
    return { args: ['check', '--verify'], inputs: { verify: true }, exit: 0 };
  },
});

const gitopsRow = (size) => ({
  size,
  unit: 'Flux releases',
  takesFolder: true,
  prepare(workspace, count, folder) {
    fill(workspace, cluster(count, MIRROR), folder, { allow: [MIRROR] });
    return { ...FULL_CHECK, exit: 0 };
  },
});

/** A command on charts whose every image is a finding with a fix. */
const commandRow =
  (...args) =>
  (size) => ({
    size,
    unit: 'charts',
    prepare(workspace, count) {
      const mirrors = [{ from: UPSTREAM, to: `${MIRROR}/quay` }];
      fill(workspace, charts(count, UPSTREAM), undefined, { allow: [MIRROR], mirrors });
      return { args: [...args, '--offline'], exit: 0 };
    },
  });

const smallAndLarge = (name, row, small, large) => ({ [`${name}-small`]: row(small), [`${name}-large`]: row(large) });

export const ROWS = {
  ...smallAndLarge('manifests', manifestsRow, 5, 20),
  'charts-passing': chartsRow({}),
  'charts-findings': chartsRow({ findings: true }),
  'charts-cached': chartsRow({ cached: true }),
  ...smallAndLarge('pr', pullRequestRow, 10, 1000),
  ...smallAndLarge('verify', verifyRow, 10, 1000),
  ...smallAndLarge('gitops', gitopsRow, 2, 70),
  ...smallAndLarge('images', commandRow('images'), 1, 100),
  ...smallAndLarge('explain', commandRow('explain', `${UPSTREAM}/acme/app-0:1.0.0`), 1, 100),
  ...smallAndLarge('fix', commandRow('fix', '--dry-run'), 1, 100),
};
