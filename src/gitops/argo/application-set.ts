import type { Surroundings } from '../../model/gitops.ts';
import { type Claimed, type Mapping, valueAt } from '../../model/resource.ts';
import type { Declaration } from '../../model/target.ts';
import { embeddedMapping, mapStrings, mergePatch, patchedLocator, uneditable } from '../data.ts';
import { Field } from '../field.ts';
import { alsoReading, headingOf, orUnknown } from '../unknown.ts';
import { declareApplication } from './application.ts';
import { generate, type Generating, generatorIn } from './generators.ts';
import { namedBy, touchedThrough } from './named-paths.ts';
import { numbersIn } from './parameters.ts';
import { fillEach } from './template.ts';

/** Labels, annotations and the rest decide no image, and are often the only fields that need Helm to fill them in. */
function deciding(template: Field): Mapping {
  const spec = (key: string) => valueAt(template.value, ['spec', key]);
  return {
    metadata: { name: template.get('metadata', 'name').value },
    spec: Object.fromEntries(
      ['source', 'sources', 'sourceHydrator', 'project', 'destination'].map((key) => [key, spec(key)]),
    ),
  };
}

/** The set's template, under what the generator's own template sets. `templatePatch` rides along to be filled in. */
function templateFor(entry: Field, spec: Field, { dialect }: Generating): Field {
  const shared = spec.get('template');
  const own = generatorIn(entry)[1].get('template');
  const patch = mapStrings(own.mapping(), (text) => text || undefined);
  const merged = shared.holding(mergePatch(shared.mapping(), patch), patchedLocator(shared.at, patch, own.at));
  const templatePatch = dialect.go ? spec.get('templatePatch').text() : undefined;
  return merged.holding({ ...deciding(merged), templatePatch }, merged.at);
}

function applicationFrom(filled: Field, set: Claimed): Claimed {
  const written = Field.of(set).get('spec', 'templatePatch');
  const patch = embeddedMapping(filled.get('templatePatch').text() ?? '', written);
  const locate = patchedLocator(filled.at, patch, async () => uneditable(await written.at([])));
  const application = filled.holding(mergePatch(filled.value, patch), locate);
  const name = application.get('metadata', 'name').required();
  return { group: set.group, kind: 'Application', name, namespace: set.namespace, body: application.mapping(), locate };
}

async function declareGenerated(entry: Field, set: Claimed, generating: Generating): Promise<Declaration[]> {
  const sets = await generate(entry, generating);
  const template = templateFor(entry, Field.of(set).get('spec'), generating);
  const declared = (await fillEach(template, sets, generating.dialect)).map(async ([filled, parameters]) => {
    const application = applicationFrom(filled, set);
    const own = await orUnknown(headingOf(application), () => declareApplication(application, generating.surroundings));
    return own.map((declaration) => alsoReading({ ...declaration, numbers: numbersIn(parameters) }, parameters.reads));
  });
  return (await Promise.all(declared)).flat();
}

/** Each generator stands alone, so one that cannot be known does not hide the others' Applications. */
export async function declareApplicationSet(set: Claimed, surroundings: Surroundings): Promise<Declaration[]> {
  const { name } = headingOf(set);
  const spec = Field.of(set).get('spec');
  const strict = spec
    .get('goTemplateOptions')
    .list()
    .some((option) => option.text() === 'missingkey=error');
  const generating = { dialect: { go: spec.get('goTemplate').flag(), strict }, surroundings };
  const entries = spec.get('generators').list();
  const named = namedBy(valueAt(spec.value, ['template', 'spec']));
  const declared = entries.map(async (entry, index) => {
    const heading = { name: entries.length === 1 ? name : `${name} (generator ${index + 1})`, at: entry.at };
    const own = await orUnknown(heading, () => declareGenerated(entry, set, generating));
    return own.map((each) => (each.name === heading.name ? touchedThrough(each, named) : each));
  });
  return (await Promise.all(declared)).flat();
}
