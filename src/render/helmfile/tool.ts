import path from 'node:path';
import { isMapping, type Mapping } from '../../model/resource.ts';
import { once } from '../../system/collections.ts';
import { NoVerdict, RenderError } from '../../system/errors.ts';
import { bareEnvironment, findProgram, inPool, run } from '../../system/process.ts';
import { withFiles } from '../../system/scratch.ts';
import { parseDocuments } from '../../yaml/parse.ts';

export const STATE = 'state.yaml';

const program = once(() => {
  const missing = ['helmfile', 'helm'].find((name) => !findProgram(name));
  const found = findProgram('helmfile');
  if (found && !missing) return found;
  throw new NoVerdict(`The policy names a helmfile, but ${missing} is not on PATH. Install it, or remove the target.`);
});

function environmentIn(folder: string): NodeJS.ProcessEnv {
  const home = path.join(folder, 'home');
  return {
    ...bareEnvironment(),
    // Switches off exec, envExec, readFile, readDir and remote files.
    HELMFILE_DISABLE_INSECURE_FEATURES: 'true',
    HELMFILE_UPGRADE_NOTICE_DISABLED: 'true',
    HELMFILE_CACHE_HOME: home,
    HELM_CACHE_HOME: home,
    HELM_CONFIG_HOME: home,
    HELM_DATA_HOME: home,
    HELM_NO_PLUGINS: '1',
    KUBECONFIG: path.join(home, 'none'),
  };
}

/** What went wrong, without the chain of staged files that Helmfile puts before it. */
function causeIn(stderr: string): string {
  const called = /error calling (\w+): HELMFILE_DISABLE_INSECURE/.exec(stderr)?.[1];
  if (called === 'readFile') return 'its templates call readFile, which is followed only as readFile "PATH"';
  if (called) return `its templates call ${called}, which is disabled because it can run commands or read any file`;
  const unset = /required env var `(\w+)` is not set/.exec(stderr)?.[1];
  if (unset) return `it needs the environment variable ${unset}. Give it a value in the policy's "variables"`;
  const [line = ''] = stderr.slice(Math.max(stderr.search(/^in \S+: /m), 0)).split('\n\n');
  // A file's text stands in the template as escaped bytes.
  const cause = (line.split(/error calling (?:tpl|fail): /).at(-1) ?? line).replace(/(?:\\x\w\w)+/g, '…');
  return cause.replace(/^in \S+: /, '').replace('template: stringTemplate:', 'template line ');
}

/** Runs `helmfile build` in a folder of just these files, and gives the state that it prints. `file` is for messages. */
export function build(file: string, state: string, files: Map<string, string>, args: string[]): Promise<Mapping> {
  return inPool(() =>
    withFiles(files, async (cwd) => {
      const flags = ['--file', state, '--quiet', '--no-color', '--allow-no-matching-release', ...args];
      const { ok, stdout, stderr } = await run(program(), [...flags, 'build'], { cwd, env: environmentIn(cwd) });
      if (ok) return parseDocuments(stdout.toString()).find(isMapping) ?? {};
      const cause = causeIn(stderr.replaceAll(cwd + path.sep, ''));
      throw new RenderError(`Helmfile cannot read ${file}: ${cause}`, { file, line: 1, column: 1 });
    }),
  );
}
