import type { Field } from '../../gitops/field.ts';
import { chartAtUrl } from '../../gitops/origin.ts';
import { DECLARE_OR_WAIVE } from '../../gitops/unknown.ts';
import { listAt, stringAt } from '../../model/resource.ts';
import type { RemoteChart } from '../../model/target.ts';
import { dirOf, inside } from '../../repo/paths.ts';
import { parseIn } from '../../yaml/parse.ts';
import type { State } from './state.ts';

function repositoryUrl(name: string, { documents }: State): string {
  const repositories = documents.flatMap((document) => document.get('repositories').list());
  const repository = repositories.findLast((item) => item.get('name').text() === name);
  // Helm's own list of repositories may have it.
  if (!repository) return `@${name}`;
  const url = repository.get('url').required();
  return repository.get('oci').flag() && !url.startsWith('oci://') ? `oci://${url}` : url;
}

/** The version that `helmfile deps` locked. */
async function lockedVersion({ name, version }: RemoteChart, { stage }: State): Promise<string | undefined> {
  const lock = stage.file.replace(/(\.ya?ml)?(\.gotmpl)?$/, '.lock');
  if (!stage.tree.isFile(lock)) return undefined;
  const { default: satisfies } = await import('semver/functions/satisfies.js');
  return listAt(parseIn(lock, stage.tree.text(lock)), 'dependencies')
    .filter((dependency) => stringAt(dependency, 'name') === name)
    .map((dependency) => stringAt(dependency, 'version') ?? '')
    .find((locked) => version === undefined || satisfies(locked, version));
}

/** A release's chart: a path in the repository, or a chart to fetch. */
export async function chartOf(release: Field, state: State): Promise<string | RemoteChart> {
  const { stage } = state;
  const field = release.get('chart');
  const written = field.required();
  const version = release.get('version').settled();
  if (written.startsWith('oci://')) {
    const { repo, name: reference } = chartAtUrl(written);
    const [, name = reference, tag, digest] = /^([^:@]+)(?::([^@]+))?(?:@(.+))?$/.exec(reference) ?? [];
    return { repo, name, version: version ?? tag, digest };
  }
  if (/::|:\/\//.test(written)) throw field.fault(`is a URL that only Helmfile can fetch. ${DECLARE_OR_WAIVE}`);

  const [alias = '', ...steps] = written.split('/');
  const local = inside(dirOf(stage.file), written);
  if (/^\.{0,2}$/.test(alias) || steps.length === 0 || (local && stage.tree.isDir(local))) return stage.pathOf(field);
  const chart = { ...chartAtUrl([repositoryUrl(alias, state).replace(/\/$/, ''), ...steps].join('/')), version };
  return { ...chart, version: (await lockedVersion(chart, state)) ?? version };
}
