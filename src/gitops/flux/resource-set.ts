import type { Surroundings } from '../../model/gitops.ts';
import { below, type Locator } from '../../model/place.ts';
import { type Claimed, mappingAt, showResource, stringAt, valueAt } from '../../model/resource.ts';
import type { Declaration } from '../../model/target.ts';
import { groupBy, uniqueBy } from '../../system/collections.ts';
import { YamlError } from '../../yaml/parse.ts';
import { readResources, resourcesOf } from '../../yaml/resources.ts';
import { computed, overlaid, type Parameters, writtenAt } from '../argo/parameters.ts';
import { selects } from '../argo/selector.ts';
import { fillEach } from '../argo/template.ts';
import { asWritten, mapStrings, uneditable } from '../data.ts';
import { Field } from '../field.ts';
import { NEEDS_QUOTES, reread } from '../substitute.ts';
import { DECLARE_OR_WAIVE, headingOf } from '../unknown.ts';

const ACTION = /<<(.*?)(>>|$)|\{\{/gs;
const QUOTED_INPUT = /^<< *inputs((?:\.\w+)+) *\| *quote *>>$/;
const STRING_OR_INPUTS = /"(?:[^"\\]|\\.)*"|`[^`]*`|(?<![\w.$])inputs\b/g;

const annotation = ({ body }: Claimed, name: string) =>
  stringAt(body, 'metadata', 'annotations', `fluxcd.controlplane.io/${name}`);

/** The same template with Go's usual delimiters, and the inputs as its data. */
const usual = (text: string): string =>
  text.replace(ACTION, (_, action?: string, closing?: string) =>
    action === undefined
      ? '{{"{{"}}'
      : `{{${action.replace(STRING_OR_INPUTS, (word) => (word === 'inputs' ? '$' : word))}${closing && '}}'}`,
  );

function providersIn(reference: Field, { namespace }: Claimed, { all }: Surroundings): Claimed[] {
  const name = reference.get('name').settled();
  const labelsOf = ({ body }: Claimed) =>
    new Map(Object.entries(mappingAt(body, 'metadata', 'labels')).map(([key, value]) => [key, String(value)]));
  const found = uniqueBy(all('ResourceSetInputProvider', namespace), (provider) => provider.name).filter((provider) =>
    name ? provider.name === name : selects(reference.get('selector'), labelsOf(provider)),
  );
  if (found.length > 0 && found.every(({ body }) => stringAt(body, 'spec', 'type') === 'Static')) return found;
  throw reference.fault(`needs inputs that only the cluster or a server has. ${DECLARE_OR_WAIVE}`);
}

function inputsOf(set: Claimed, surroundings: Surroundings): Parameters[] {
  const spec = Field.of(set).get('spec');
  const strategy = spec.get('inputStrategy', 'name');
  if (strategy.text() === 'Permute') throw strategy.fault(`is Permute, which is not followed. ${DECLARE_OR_WAIVE}`);
  const providers = spec.get('inputsFrom').list((reference) => providersIn(reference, set, surroundings));
  const given = [
    ...spec.get('inputs').list((input) => [set, input] as const),
    ...providers.flat().map((provider) => [provider, Field.of(provider).get('spec', 'defaultValues')] as const),
  ];
  // The operator's `id` is a checksum, which only has to tell the sets apart.
  const inputs = given.map(([{ kind, name, namespace, body }, input], index) =>
    overlaid(
      computed({ id: String(index + 1), provider: { apiVersion: body.apiVersion, kind, name, namespace } }),
      writtenAt(input.mapping(), input.at),
    ),
  );
  return inputs.length > 0 ? inputs : [computed({})];
}

const filledIn = async (template: Field, text: unknown, inputs: Parameters[]): Promise<Field[]> =>
  (await fillEach(template.holding(text, template.at), inputs, { go: true, strict: true })).map(([filled]) => filled);

/** The operator fills in each resource as YAML text, so a value that needs no quotes can become a number or a mapping. */
async function fromResources(resources: Field, inputs: Parameters[]): Promise<Claimed[]> {
  const isQuoted = (text: string) => QUOTED_INPUT.test(text);
  const translated = (text: string) => (isQuoted(text) ? text.replace(QUOTED_INPUT, '{{ $1 }}') : usual(text));
  const templates = mapStrings(
    resources.list((item) => item.mapping()),
    translated,
    usual,
  );
  const made = (await filledIn(resources, templates, inputs)).flatMap((filled) => {
    const typed = mapStrings(filled.value, (text, path) => {
      const written = stringAt(resources.value, ...path) ?? '';
      return written.includes('<<') && !isQuoted(written) && !NEEDS_QUOTES.test(written) ? reread(text) : text;
    });
    const locate: Locator = (path, within) => {
      const text = stringAt(filled.value, ...path);
      const isNumber = text !== undefined && typeof valueAt(typed, path) === 'number';
      return isNumber ? asWritten(resources.at, path, text)([]) : filled.at(path, within);
    };
    return resourcesOf(typed).map((resource) => ({ ...resource, locate: below(locate, resource.prefix) }));
  });
  return [...groupBy(made, ({ prefix }) => prefix[0]).values()].flat();
}

async function fromText(template: Field, inputs: Parameters[]): Promise<Claimed[]> {
  const written = template.text();
  if (written === undefined) return [];
  try {
    const texts = await filledIn(template, usual(written), inputs);
    return texts
      .flatMap((text) => readResources(text.text() ?? ''))
      .map((resource) => {
        const locate: Locator = async (path, within) => {
          const text = within?.text ?? String(valueAt(resource.body, path));
          return uneditable(await template.at([], { text: written.includes(text) ? text : `${path.at(-1)}:` }));
        };
        return { ...resource, locate };
      });
  } catch (error) {
    throw error instanceof YamlError ? template.fault('does not give valid YAML') : error;
  }
}

/** A copy of what the repository lacks is left out, so that whatever refers to it knows that its data is unknown. */
function withCopiedData(object: Claimed, { find }: Surroundings): Claimed[] {
  const [namespace, name] = annotation(object, 'copyFrom')?.split('/') ?? [];
  if (name === undefined) return [object];
  const original = find(object.kind, name, namespace);
  const metadata = { name: object.name, namespace: object.namespace };
  return original ? [{ ...object, body: { ...original.body, metadata }, locate: original.locate }] : [];
}

/** The Flux Operator's ResourceSet. Of two objects with one name, the first counts. */
export async function declareResourceSet(set: Claimed, surroundings: Surroundings): Promise<Declaration[]> {
  const spec = Field.of(set).get('spec');
  const inputs = inputsOf(set, surroundings);
  const made = await Promise.all(
    [spec, ...spec.get('steps').list()].flatMap((step) => [
      fromResources(step.get('resources'), inputs),
      fromText(step.get('resourcesTemplate'), inputs),
    ]),
  );
  const enabled = made.flat().filter((object) => annotation(object, 'reconcile') !== 'disabled');
  const generated = uniqueBy(enabled, (object) => `${object.group} ${showResource(object)}`)
    .flatMap((object) => withCopiedData(object, surroundings))
    .map(({ body, locate }) => ({ body, locate }));
  return [{ ...headingOf(set), spec: { kind: 'manifests', files: [], generated } }];
}
