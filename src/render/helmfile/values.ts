import { embeddedMapping, mapStrings, spelledIn, uneditable } from '../../gitops/data.ts';
import { Field } from '../../gitops/field.ts';
import { ABSENT, withStandIns } from '../../gitops/stand-ins.ts';
import type { Locator } from '../../model/place.ts';
import type { Mapping } from '../../model/resource.ts';
import type { ValuesLayer } from '../../model/target.ts';
import { fileLocator } from '../../yaml/locate.ts';
import { templateLocator } from './locate.ts';
import { isTemplate, mayBeMissing } from './stage.ts';
import type { State } from './state.ts';

/** Helmfile would fetch `ref+vault://…` and the like from a secret store. */
const SECRET_REFERENCE = /(?:secret)?ref\+\w{1,40}:\/\/[^+\s]*\+?/g;

const withoutReferences = (text: string): string => text.replace(SECRET_REFERENCE, () => ABSENT);

function dataLayer(values: Mapping, at: Locator, secret = false): ValuesLayer {
  return { data: withStandIns(mapStrings(values, withoutReferences) as Mapping).values, at, secret };
}

/** What a values template knows as `.Release`. */
const releaseData = (release: Field): Mapping => ({
  Name: release.get('name').text(),
  Namespace: release.get('namespace').text() ?? '',
  Chart: release.get('chart').text(),
  ChartVersion: release.get('version').text() ?? '',
  Labels: release.get('labels').mapping(),
  KubeContext: '',
});

/** The content of a file that a release names, filled in if it is a template. */
export async function contentOf(file: string, release: Field, state: State): Promise<Field> {
  const { stage } = state;
  const written = stage.tree.text(file);
  const isFilled = isTemplate(file) && written.includes('{{');
  const text = isFilled ? await state.fillFile(file, releaseData(release)) : written;
  const whole = new Field(text, isFilled ? templateLocator(file, written) : fileLocator(stage.tree, file), file);
  return whole.holding(embeddedMapping(text, whole), isFilled ? spelledIn(text, whole.at) : whole.at);
}

async function fileLayers(entry: Field, release: Field, state: State, secret: boolean): Promise<ValuesLayer[]> {
  const { stage } = state;
  const layers = stage.resolve(entry, mayBeMissing(release, ...state.documents)).map(async (file) => {
    if (!secret && !isTemplate(file) && !stage.tree.text(file).includes('ref+')) return { file };
    const content = await contentOf(file, release, state);
    return dataLayer(content.mapping(), content.at, secret);
  });
  return Promise.all(layers);
}

async function listLayers(release: Field, key: 'values' | 'secrets', state: State): Promise<ValuesLayer[]> {
  const layers = release.get(key).list(async (entry) => {
    const inline = state.held.get(entry.value);
    if (inline) return [dataLayer(inline.mapping(), inline.at)];
    if (typeof entry.value === 'string') return fileLayers(entry, release, state, key === 'secrets');
    return [dataLayer(entry.mapping(), async () => uneditable(await release.at(['valuesTemplate'])))];
  });
  return (await Promise.all(layers)).flat();
}

const escaped = (text: string): string => withoutReferences(text).replace(/[{},]/g, '\\$&');

function setLayers(release: Field, key: 'set' | 'setString', { held, stage }: State): ValuesLayer[] {
  const as = key === 'set' ? 'typed' : 'string';
  return release
    .get(key)
    .list()
    .flatMap((printed): ValuesLayer[] => {
      const entry =
        held.get(printed.get('name').value) ??
        printed.holding(printed.value, async () => uneditable(await release.at(['setTemplate'])));
      const set = entry.get('name').required();
      const [value, file, list] = [entry.get('value'), entry.get('file'), entry.get('values')];
      const items = list.list((item) => escaped(item.text() ?? ''));
      if (value.text()) return [{ set, value: escaped(value.text() ?? ''), as, at: value.at }];
      if (file.text())
        return [
          {
            set,
            value: stage.tree.text(stage.pathOf(file)),
            as: 'literal',
            at: async () => uneditable(await file.at([])),
          },
        ];
      return items.length > 0 ? [{ set, value: `{${items.join()}}`, as, at: list.at }] : [];
    });
}

export async function releaseValues(release: Field, state: State): Promise<ValuesLayer[]> {
  return [
    ...(await listLayers(release, 'values', state)),
    ...(await listLayers(release, 'secrets', state)),
    ...setLayers(release, 'set', state),
    ...setLayers(release, 'setString', state),
  ];
}
