import type { Surroundings } from '../../model/gitops.ts';
import { type Claimed, showResource } from '../../model/resource.ts';
import type { Declaration, Variable } from '../../model/target.ts';
import { Field } from '../field.ts';
import { isEncrypted } from '../stand-ins.ts';
import { holdsSecret } from '../substitute.ts';
import { referenceIn } from './source.ts';
import { type Stored, storedIn } from './stored.ts';

/** An encrypted variable stands for itself: it stays unresolved, and no default takes its place. */
function variableOf(name: string, { value, field, secret }: Stored): Variable {
  if (isEncrypted(value)) return { value: `\${${name}}`, at: field.at };
  return { value: value.replaceAll('\n', ''), at: field.at, secret };
}

/** The variables of `spec.postBuild`. With none, Flux leaves even defaults as they are written. */
export function variablesOf(object: Claimed, { find }: Surroundings): Pick<Declaration, 'variables' | 'notes'> {
  const postBuild = Field.of(object).get('spec', 'postBuild');
  const references = postBuild.get('substituteFrom').list((item) => referenceIn(item, object));
  const stores = references.map(({ kind, name, namespace }) => find(kind, name, namespace));
  const inline = postBuild
    .get('substitute')
    .entries()
    .map(([name, field]): [string, Stored] => [
      name,
      { value: field.text() ?? '', field, secret: holdsSecret(object) },
    ]);
  const entries = [...stores.flatMap((store) => (store ? [...storedIn(store)] : [])), ...inline];
  const absent = references.filter((_, index) => !stores[index]);

  if (entries.length + absent.length === 0 && postBuild.get('substituteStrategy').text() !== 'Always') return {};
  return {
    variables: Object.fromEntries(entries.map(([name, stored]) => [name, variableOf(name, stored)])),
    notes: absent.map(
      (reference) =>
        `Flux takes variables from ${showResource(reference)}, which is not in this repository. It is assumed to replace no default and no other variable.`,
    ),
  };
}
