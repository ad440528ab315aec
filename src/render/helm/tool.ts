import fs from 'node:fs';
import path from 'node:path';
import { once } from '../../system/collections.ts';
import { NoVerdict, RenderError } from '../../system/errors.ts';
import { hashOfFiles } from '../../system/hash.ts';
import { bareEnvironment, findProgram, inPool, run, type RunResult } from '../../system/process.ts';
import { scratchDir, withFiles } from '../../system/scratch.ts';
import type { StagedFile } from './stage.ts';

const INSTALL = 'Install Helm 3.16 or newer (https://helm.sh/docs/intro/install/)';
const HEAD_BYTES = 64 * 1024;
const SMALLEST_HELM = 10 * 1024 * 1024;

const program = once(() => {
  const found = findProgram('helm');
  if (found) return found;
  throw new NoVerdict(`There is a chart to render, but helm is not on PATH. ${INSTALL}, or exclude the chart.`);
});

/** Helm sees none of the user's settings, plugins, logins or clusters. */
const surroundings = once(() => {
  const cwd = scratchDir();
  const env = {
    ...bareEnvironment(),
    HELM_CACHE_HOME: cwd,
    HELM_CONFIG_HOME: cwd,
    HELM_DATA_HOME: cwd,
    HELM_NO_PLUGINS: '1',
    HELM_NAMESPACE: 'default',
    KUBECONFIG: path.join(cwd, 'none'),
    // A render is over too soon for collecting garbage to pay.
    GOGC: 'off',
    GOMEMLIMIT: '512MiB',
  };
  return { cwd, env };
});

/**
 * Tells this Helm from any other. A Go program starts with an ID of its whole content, so there is no need to run it.
 * A version manager's shim says nothing of the Helm behind it, and is asked.
 */
export const helmIdentity = once(async (): Promise<string> => {
  const file = fs.realpathSync(program());
  const { size } = fs.statSync(file);
  if (path.parse(file).name !== 'helm' || size < SMALLEST_HELM) {
    const { ok, stdout, stderr } = await run(program(), ['version'], surroundings());
    if (!ok) throw new NoVerdict(`${program()} does not run: ${stderr}\n${INSTALL}.`);
    return stdout.toString();
  }
  const head = Buffer.alloc(HEAD_BYTES);
  const descriptor = fs.openSync(file, 'r');
  fs.readSync(descriptor, head);
  fs.closeSync(descriptor);
  return hashOfFiles([[String(size), head]]);
});

export interface Command {
  files: StagedFile[];
  /** The arguments of `helm template`, given the folder that holds `files`. */
  args(folder: string): string[];
}

/** The command is made only when its turn comes, so that waiting charts hold no memory. */
export function helmTemplate(prepare: () => Promise<Command>): Promise<RunResult> {
  return inPool(async () => {
    const { files, args } = await prepare();
    return withFiles(files, async (folder) => {
      const result = await run(program(), ['template', ...args(folder)], surroundings());
      const unknown = /^Error: unknown flag: (--[\w-]+)$/.exec(result.stderr);
      if (unknown) throw new NoVerdict(`${program()} is too old to know ${unknown[1]}. ${INSTALL}.`);
      return { ...result, stderr: result.stderr.replaceAll(folder + path.sep, '') };
    });
  });
}

/** Helm's error, without the warnings before it and the hint after it. */
export function errorIn(stderr: string): string {
  const [message = ''] = stderr.slice(Math.max(stderr.search(/^Error: /m), 0)).split('\nUse --debug flag');
  return message.replace(/^Error: /, '').trim();
}

/** Helm 4 merges every document of a values file, and Helm 3 reads the first. */
export const readsEveryDocument = once(async (): Promise<boolean> => {
  const { stdout } = await run(program(), ['version', '--short'], surroundings());
  return !stdout.toString().startsWith('v3.');
});

/** Renders a chart that is given as the text of its files. */
export async function templateFiles(files: Map<string, string>): Promise<string> {
  const { ok, stdout, stderr } = await helmTemplate(async () => ({ files: [...files], args: (folder) => [folder] }));
  if (!ok) throw new RenderError(errorIn(stderr));
  return stdout.toString();
}
