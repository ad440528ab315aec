import type { Surroundings } from '../../model/gitops.ts';
import { type Claimed, mappingAt, showResource } from '../../model/resource.ts';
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

/** Another controller copies keys into such an object, or Flux lets them stay. */
const FILLED_ELSEWHERE = /copyFrom|\/reflects|\/replicate-from|\/ssa$/;

const showsAllKeys = (store: Claimed | undefined) =>
  store !== undefined &&
  storedIn(store).size > 0 &&
  !Object.keys(mappingAt(store.body, 'metadata', 'annotations')).some((key) => FILLED_ELSEWHERE.test(key));

/** A pipeline may fill in an artifact before it is pushed, and whatever applies the object may fill in its edits. */
const isAppliedAsWritten = (spec: Field) =>
  spec.get('sourceRef', 'kind').text() === 'GitRepository' &&
  !JSON.stringify([spec.get('images').value, spec.get('patches').value]).includes('${');

type Variables = Pick<Declaration, 'variables' | 'noOtherVariables' | 'notes'>;

/** The variables of `spec.postBuild`. With none, Flux leaves even defaults as they are written. */
export function variablesOf(object: Claimed, { find }: Surroundings): Variables {
  const spec = Field.of(object).get('spec');
  const postBuild = spec.get('postBuild');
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
  const noOtherVariables = stores.every(showsAllKeys) && isAppliedAsWritten(spec);

  if (entries.length + absent.length === 0 && postBuild.get('substituteStrategy').text() !== 'Always')
    return { noOtherVariables };
  return {
    noOtherVariables,
    variables: Object.fromEntries(entries.map(([name, stored]) => [name, variableOf(name, stored)])),
    notes: absent.map(
      (reference) =>
        `Flux takes variables from ${showResource(reference)}, which is not in this repository. It is assumed to replace no default and no other variable.`,
    ),
  };
}
