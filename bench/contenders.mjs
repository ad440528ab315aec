// A contender is `{ name, run(onPeak) }`. It throws unless it did the work: a failure must never be timed as a result.
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { load } from 'js-yaml';
import pLimit from 'p-limit';
import { ROOT } from '../scripts/lib/project.mjs';
import { pipeline } from './measure.mjs';

const DIST = path.resolve(process.env.IMAGEGATE_DIST ?? path.join(ROOT, 'dist'));
/** As many processes as imagegate runs at once. */
export const PARALLELISM = os.availableParallelism() + 1;
const CONFTEST = ['conftest', 'test', '--no-color', '--policy', path.join(ROOT, 'bench/policy')];

function demand(holds, name, { exit, stdout, stderr }) {
  if (!holds) throw new Error(`${name} did not do the work (exit code ${exit}):\n${stderr}${stdout.slice(0, 2000)}`);
}

export const imagegate = ({ dir, env }, args, onPeak) =>
  pipeline([[process.execPath, path.join(DIST, 'cli.js'), ...args]], { cwd: dir, env, onPeak });

export const cli = (workspace, args, exit) => ({
  name: `imagegate ${args[0]}`,
  async run(onPeak) {
    const result = await imagegate(workspace, args, onPeak);
    demand(result.exit === exit && result.stdout !== '', this.name, result);
  },
});

/** The Action as a runner starts it: on a pull request if there is a `base`, else by hand. */
export function action({ dir, home, env, git }, inputs, base, exit) {
  const file = (name, content = '') => {
    fs.writeFileSync(path.join(home, name), content);
    return path.join(home, name);
  };
  const declared = Object.entries(load(fs.readFileSync(path.join(ROOT, 'action.yml'), 'utf8')).inputs);
  const given = declared.map(([name, input]) => [
    `INPUT_${name.toUpperCase()}`,
    String(inputs[name] ?? input.default ?? ''),
  ]);
  const head = git('rev-parse', 'HEAD');
  const event = base
    ? { pull_request: { number: 1, labels: [], base: { ref: 'main', sha: base }, head: { sha: head } } }
    : {};
  const runner = {
    ...Object.fromEntries(given),
    INPUT_TOKEN: '',
    GITHUB_ACTIONS: 'true',
    GITHUB_EVENT_NAME: base ? 'pull_request' : 'workflow_dispatch',
    GITHUB_EVENT_PATH: file('event.json', JSON.stringify(event)),
    GITHUB_OUTPUT: file('output'),
    GITHUB_STEP_SUMMARY: file('summary'),
    GITHUB_REPOSITORY: 'acme/bench',
    GITHUB_SHA: head,
    GITHUB_WORKSPACE: dir,
    RUNNER_TEMP: home,
  };
  return {
    name: 'the Action',
    async run(onPeak) {
      const output = file('output');
      const result = await pipeline([[process.execPath, path.join(DIST, 'index.js')]], {
        cwd: dir,
        env: { ...env, ...runner },
        onPeak,
      });
      demand(result.exit === exit && fs.readFileSync(output, 'utf8').includes('passed'), this.name, result);
    },
  };
}

const inParallel = (name, { dir, env }, pipelines, worked) => ({
  name,
  run: (onPeak) =>
    pLimit(PARALLELISM).map(pipelines, async (commands) => {
      const result = await pipeline(commands, { cwd: dir, env, onPeak });
      demand(worked(result), name, result);
    }),
});

const tested = ({ stdout }) => /^\d+ tests?, /m.test(stdout);
export const template = (chart) => ['helm', 'template', `./${chart}`];

/** One conftest for each share of the files. */
export function conftest(workspace, files, processes) {
  const shares = Array.from({ length: Math.min(processes, files.length) }, (_, share) => [
    [...CONFTEST, '--', ...files.filter((_file, index) => index % processes === share)],
  ]);
  return inParallel(processes === 1 ? 'conftest' : `conftest in ${processes} processes`, workspace, shares, tested);
}

export const helmIntoConftest = (workspace, charts) =>
  inParallel(
    'helm template, conftest',
    workspace,
    charts.map((chart) => [template(chart), [...CONFTEST, '-']]),
    tested,
  );

/** The floor for anything that renders with Helm. */
export const helmAlone = (workspace, charts) =>
  inParallel(
    'helm template alone',
    workspace,
    charts.map((chart) => [template(chart)]),
    ({ exit }) => exit === 0,
  );
