import os from 'node:os';
import { once } from '../../system/collections.ts';
import { NoVerdict } from '../../system/errors.ts';
import { bareEnvironment, findProgram, run, type RunResult } from '../../system/process.ts';

const PROGRAMS = [
  { name: 'kustomize', build: 'build', version: ['version'] },
  { name: 'kubectl', build: 'kustomize', version: ['version', '--client'] },
];

const environment = () => ({
  ...bareEnvironment(),
  // Google's kubectl asks a cluster for its version before any command, localhost:8080 if it knows no other.
  KUBECONFIG: os.devNull,
  KUBERNETES_MASTER: 'none://',
  // Collecting garbage less often saves a third of a large build's time.
  GOGC: '400',
});

const tool = once(() => {
  for (const candidate of PROGRAMS) {
    const program = findProgram(candidate.name);
    if (program) return { ...candidate, program };
  }
  throw new NoVerdict(
    'This repository has a kustomization, but neither kustomize nor kubectl is on PATH. ' +
      'Install one of them: https://kubectl.docs.kubernetes.io/installation/kustomize/',
  );
});

export const kustomizeVersion = once(async () => {
  const { program, version } = tool();
  const { ok, stdout, stderr } = await run(program, version, { env: environment() });
  if (!ok) throw new NoVerdict(`${program} does not run: ${stderr}`);
  return stdout.toString();
});

/** No flag that enables plugins, functions or Helm is ever passed. */
export function runKustomize(cwd: string, unrestricted: boolean): Promise<RunResult> {
  const { program, build } = tool();
  const restrictor = unrestricted ? 'LoadRestrictionsNone' : 'LoadRestrictionsRootOnly';
  return run(program, [build, '--load-restrictor', restrictor, '.'], { cwd, env: environment() });
}
