import type { Surroundings } from '../../model/gitops.ts';
import { LIMITS } from '../../system/limits.ts';
import { mergePatch, parseEmbedded } from '../data.ts';
import type { Field } from '../field.ts';
import { DECLARE_OR_WAIVE } from '../unknown.ts';
import { gitParameters } from './git-generator.ts';
import { flatValues, overlaid, type Parameters, writtenAt } from './parameters.ts';
import { selects } from './selector.ts';
import { type Dialect, fillEach } from './template.ts';

export interface Generating {
  dialect: Dialect;
  surroundings: Surroundings;
}

type Generator = (field: Field, generating: Generating) => Promise<Parameters[]> | Parameters[];

function list(field: Field): Parameters[] {
  const yaml = field.get('elementsYaml');
  const embedded = yaml.holding(parseEmbedded(yaml.text() ?? '', yaml), yaml.at);
  const elements = [...field.get('elements').list(), ...embedded.list()];
  return elements.map((element) => writtenAt(element.mapping(), element.at));
}

/** The second generator may use the first one's parameters. Its `values` also use its own, so they wait. */
async function matrix(field: Field, generating: Generating): Promise<Parameters[]> {
  const [first, second, ...more] = field.get('generators').list();
  if (!first || !second || more.length > 0) throw field.get('generators').fault('must list exactly two generators');
  const rows = await generate(first, generating);
  const values = second.get('git', 'values');
  const rest = second.holding(mergePatch(second.value, values.isSet ? { git: { values: null } } : {}), second.at);
  const sets: Parameters[] = [];

  for (const [filled, row] of await fillEach(rest, rows, generating.dialect)) {
    const whole = values.isSet
      ? filled.holding(mergePatch(filled.value, { git: { values: values.value } }), filled.at)
      : filled;
    const columns = await generate(whole, generating);
    if (sets.length + columns.length > LIMITS.targets)
      throw field.fault(`gives more than ${LIMITS.targets} Applications`);
    sets.push(...columns.map((column) => overlaid(column, row)));
  }
  return sets;
}

/** Later generators only change the sets of the first that agree with theirs on the merge keys. */
async function merge(field: Field, generating: Generating): Promise<Parameters[]> {
  const keys = field.get('mergeKeys').list((key) => key.required());
  const identity = (set: Parameters) => JSON.stringify(keys.map((key) => flatValues(set).get(key)));
  const [base = [], ...later] = await Promise.all(field.get('generators').list((item) => generate(item, generating)));
  const changes = later.map((sets) => new Map(sets.map((set) => [identity(set), set])));
  const changed = (set: Parameters) => changes.flatMap((byKey) => byKey.get(identity(set)) ?? []).reduce(overlaid, set);
  return base.map(changed);
}

const git: Generator = (field, { dialect, surroundings }) => gitParameters(field, dialect, surroundings);

const GENERATORS = new Map<string, Generator>(Object.entries({ list, git, matrix, merge }));

/** The generator that an entry of `generators` holds beside its selector. */
export function generatorIn(entry: Field): [kind: string, field: Field] {
  const found = entry.entries().find(([key]) => key !== 'selector');
  if (!found) throw entry.fault('names no generator');
  return found;
}

export async function generate(entry: Field, generating: Generating): Promise<Parameters[]> {
  const [kind, field] = generatorIn(entry);
  const generator = GENERATORS.get(kind);
  if (!generator) throw field.fault(`needs data that only the cluster or a server has. ${DECLARE_OR_WAIVE}`);
  const sets = await generator(field, generating);
  return sets.filter((set) => selects(entry.get('selector'), flatValues(set)));
}
