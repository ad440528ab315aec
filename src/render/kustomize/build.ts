import path from 'node:path';
import type { RenderContext } from '../../model/render.ts';
import { hashOfFiles } from '../../system/hash.ts';
import { inPool } from '../../system/process.ts';
import { withFiles } from '../../system/scratch.ts';
import { allCharts, allInputs, allLayers, type Layer } from './layer.ts';
import { kustomizeVersion, runKustomize } from './tool.ts';

export interface Build {
  root: Layer;
  unrestricted: boolean;
  context: RenderContext;
  /** Whether the kustomizations hold a Secret's value, so that nothing may be cached. */
  secret?: boolean;
  /** For an experiment: mappings of kustomizations or plugins, and what Kustomize gets in their place. */
  swaps?: Map<unknown, unknown>;
}

type StagedFile = [name: string, content: string | Buffer];

export const pluginFile = (index: number): string => `.imagegate-plugin-${index}.json`;

/** All files but Helm's output. Kustomizations come last, so that no input can take the place of one. */
function stagedFiles({ root, swaps }: Build): StagedFile[] {
  const serialise = (data: unknown) => JSON.stringify(data, (_, value: unknown) => swaps?.get(value) ?? value);
  const inputs = allInputs(root).flatMap((input): StagedFile[] =>
    input.kind === 'file' ? [[input.staged, input.content]] : [],
  );
  const configurations = allLayers(root).flatMap(({ dir, staged, plugins }): StagedFile[] => [
    ...plugins.map((plugin, index): StagedFile => [`${dir}/${pluginFile(index)}`, serialise(plugin.staged)]),
    [`${dir}/kustomization.yaml`, serialise(staged)],
  ]);
  return [...inputs, ...configurations];
}

/** Kustomize's output. It sees a scratch folder with the staged files, and nothing else. */
export async function runBuild(build: Build): Promise<string> {
  const charts = allCharts(build.root).map(async (chart): Promise<StagedFile> => [chart.staged, await chart.text()]);
  const files = [...(await Promise.all(charts)), ...stagedFiles(build)];
  const { ok, stdout, stderr, scratch } = await inPool(() =>
    withFiles(files, async (dir) => ({
      ...(await runKustomize(path.join(dir, build.root.dir), build.unrestricted)),
      scratch: dir,
    })),
  );
  if (ok) return stdout.toString();
  const { buildFailure } = await import('./failure.ts');
  throw await buildFailure(stderr, scratch, build.root);
}

/** What `read` makes of the output. `purpose` must name `read`, and cover what else it depends on. */
export async function cachedBuild<T>(build: Build, purpose: unknown, read: (output: string) => T): Promise<T> {
  const { root, unrestricted, context } = build;
  const charts = allCharts(root);
  const inputs = [hashOfFiles(stagedFiles(build)), charts.map(({ key }) => key)];
  const key = ['kustomize', purpose, await kustomizeVersion(), root.dir, unrestricted, inputs];
  const secret = [build, ...charts].some((part) => part.secret);
  return context.cached(key, async () => read(await runBuild(build)), { secret });
}
