import type { Surroundings } from '../../model/gitops.ts';
import { type Claimed, showResource } from '../../model/resource.ts';
import { Field } from '../field.ts';
import { fixedPart, foldersIn } from '../listing.ts';
import { DECLARE_OR_WAIVE } from '../unknown.ts';
import { openSource, type Reference, referenceIn } from './source.ts';

/** One copy operation of an ArtifactGenerator. `from` is a path or glob in `source`, and `to` a path in the artifact. */
export interface Copy {
  field: Field;
  source: Reference;
  from: string;
  to: string;
  strategy: string;
}

/** What each `{name}` of a `pathPattern` stands for. */
type Captures = Map<string, string>;

const CAPTURE = /\{(\w+)\}/g;

const fill = (text: string, captures: Captures): string =>
  text.replace(CAPTURE, (whole, name: string) => captures.get(name) ?? whole);

function splitAlias(field: Field, captures: Captures): { alias: string; rest: string } {
  const [, alias, rest] = /^@([\w-]+)\/(.*)$/.exec(fill(field.required(), captures)) ?? [];
  if (alias === undefined || rest === undefined) throw field.fault('must have the form @alias/path');
  return { alias, rest };
}

function sourcePath(generator: Claimed, field: Field, captures: Captures): Pick<Copy, 'source' | 'from'> {
  const { alias, rest } = splitAlias(field, captures);
  const sources = Field.of(generator).get('spec', 'sources').list();
  const source = sources.find((item) => item.get('alias').text() === alias);
  if (!source) throw field.fault(`uses the alias ${alias}, which spec.sources lacks`);
  return { source: referenceIn(source, generator), from: rest };
}

/** Each step of the pattern is a name, or a name with one capture in it. */
function capture(pattern: string, folder: string): Captures | undefined {
  const [wanted, steps] = [pattern.split('/').filter(Boolean), folder.split('/')];
  const captures: Captures = new Map();
  const matches = (part: string, index: number) => {
    const step = steps[index] ?? '';
    const [before = '', name, after = ''] = part.split(CAPTURE);
    if (name === undefined) return part === step;
    captures.set(name, step.slice(before.length, step.length - after.length));
    return step.startsWith(before) && step.endsWith(after);
  };
  return wanted.length === steps.length && wanted.every(matches) ? captures : undefined;
}

async function capturesOf(generator: Claimed, surroundings: Surroundings): Promise<Captures[]> {
  const pattern = Field.of(generator).get('spec', 'pathPattern');
  if (!pattern.isSet) return [new Map()];
  const { source, from } = sourcePath(generator, pattern, new Map());
  const origin = await openSource(source, [fixedPart(from)], surroundings);
  return foldersIn(origin).flatMap((folder) => capture(from, folder) ?? []);
}

/** The operations that make the ExternalArtifact that `reference` names. */
export async function copiesOf(reference: Reference, surroundings: Surroundings): Promise<Copy[]> {
  for (const generator of surroundings.all('ArtifactGenerator', reference.namespace)) {
    const artifacts = Field.of(generator).get('spec', 'artifacts').list();
    for (const captures of await capturesOf(generator, surroundings)) {
      const artifact = artifacts.find(
        (item) => fill(item.get('name').required(), captures).toLowerCase() === reference.name,
      );
      if (!artifact) continue;
      return artifact.get('copy').list((field) => ({
        field,
        ...sourcePath(generator, field.get('from'), captures),
        to: splitAlias(field.get('to'), captures).rest,
        strategy: field.get('strategy').text() ?? 'Overwrite',
      }));
    }
  }
  throw reference.field.fault(
    `names ${showResource(reference)}, which no ArtifactGenerator in this repository makes. ${DECLARE_OR_WAIVE}`,
  );
}
