import { isDeepStrictEqual } from 'node:util';
import { below, type Locator } from '../../model/place.ts';
import { RenderError } from '../../system/errors.ts';
import { readResources } from '../../yaml/resources.ts';
import { withCanonicalFields, type Written } from './fields.ts';

/** The plugin configurations in a stream of YAML documents. Throws a YamlError. */
export const pluginsIn = (text: string, locatorOf: (document: number) => Locator): Written[] =>
  readResources(text).map(({ body, document, prefix }) =>
    withCanonicalFields({ data: body, locate: below(locatorOf(document), prefix) }),
  );

/** A plugin that a build gave, placed where it is written if the build changed nothing but its metadata. */
export function placedAmong(built: Written, written: Written[]): Written {
  const settings = ({ data }: Written) => ({ ...data, metadata: undefined });
  const source = written.find((each) => isDeepStrictEqual(settings(each), settings(built)));
  return source ? { data: built.data, locate: source.locate } : built;
}

export function refuseUnlessBuiltin({ data }: Written): void {
  if (data.apiVersion === 'builtin') return;
  throw new RenderError(
    `${String(data.kind)} is a Kustomize plugin or function, and imagegate runs no code from the repository. ` +
      'Check its output with `imagegate check -`, and exclude this kustomization.',
  );
}

export const inflatesChart = ({ data }: Written): boolean => data.kind === 'HelmChartInflationGenerator';
