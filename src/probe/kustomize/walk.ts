import { below } from '../../model/place.ts';
import { mappingAt, stringAt } from '../../model/resource.ts';
import { unlessBroken } from '../../system/broken.ts';
import { mappingsIn, pathsMatching, type Written } from '../../render/kustomize/fields.ts';
import type { InputChart, InputFile, Layer } from '../../render/kustomize/layer.ts';
import { standingIn } from '../../render/kustomize/mount.ts';
import { knownBody } from '../../render/kustomize/outline.ts';
import { remember } from '../../system/collections.ts';
import { perText } from '../../system/per-text.ts';
import { readResources } from '../../yaml/resources.ts';
import { type Aimed, aimedPatch, aimedReplacements } from './aimless.ts';
import { imageEntry, type ImageEntry } from './entry.ts';
import { generatedKeys } from './generators.ts';
import { documentsIn, type Patch, patchesIn, patchesOf } from './patches.ts';
import { addAffix, addReplacement, addVariable, replacementsIn } from './replacements.ts';
import { nameOfBroad, selects } from './selector.ts';
import { type Subject, subjectOf } from './subject.ts';

const resourcesOf = perText(
  (text) => unlessBroken(() => readResources(text, ({ kind }) => kind === 'CustomResourceDefinition')) ?? [],
);

const fromFile = ({ content, locatorOf }: InputFile, layer: Layer): Subject[] =>
  resourcesOf(content.toString()).map((resource) =>
    subjectOf(resource, { data: resource.body, locate: below(locatorOf(resource.document), resource.prefix) }, layer),
  );

function fromChart({ resources, rendering }: InputChart, layer: Layer): Subject[] {
  const position = ({ document, prefix }: (typeof resources)[number]) => [document, ...prefix].join();
  const rendered = new Map(rendering.resources.map((resource) => [position(resource), resource]));
  return resources.flatMap((resource) => {
    const upstream = rendered.get(position(resource));
    if (!upstream) return [];
    return [{ ...subjectOf(resource, { data: knownBody(resource), locate: upstream.locate }, layer), upstream }];
  });
}

const pluginsOf = ({ plugins }: Layer, kind: string): Written[] => plugins.filter(({ data }) => data.kind === kind);

function generate(subjects: Subject[], layer: Layer, kind: string, field: string): void {
  for (const generator of [...mappingsIn(layer.kustomization, `${field}.*`), ...pluginsOf(layer, `${kind}Generator`)]) {
    const text = (key: string) => stringAt(generator.data, key) ?? stringAt(generator.data, 'metadata', key);
    const id = { kind, name: text('name') ?? '', namespace: text('namespace') };
    let subject = /merge|replace/.test(text('behavior') ?? '')
      ? subjects.find((other) => selects(id, other))
      : undefined;
    const metadata = {
      ...mappingAt(layer.kustomization.data, 'generatorOptions'),
      ...mappingAt(generator.data, 'options'),
    };
    if (!subject)
      subjects.push((subject = subjectOf(id, { data: { metadata }, locate: standingIn(generator.locate) }, layer)));
    for (const fragment of generatedKeys(generator, layer)) subject.changes.push({ kind: 'write', fragment, layer });
  }
}

function patch(subjects: Subject[], layer: Layer, patches: Patch[]): void {
  for (const { selector, fragment } of patches) {
    const selected = subjects.filter((subject) => selects(selector, subject));
    const broad = selected.length > 1 ? nameOfBroad(selector) : undefined;
    for (const subject of selected) subject.changes.push({ kind: 'write', fragment, layer, broad });
  }
}

function rename(subjects: Subject[], { kustomization: { data } }: Layer): void {
  const [prefix = '', suffix = '', namespace] = ['namePrefix', 'nameSuffix', 'namespace'].map((key) =>
    stringAt(data, key),
  );
  for (const { names, namespaces } of subjects) {
    if (prefix || suffix) names.unshift(prefix + names[0] + suffix);
    if (namespace) namespaces.unshift(namespace);
  }
}

const LABEL_FIELDS = { commonLabels: 'labels', 'labels.*.pairs': 'labels', commonAnnotations: 'annotations' };

/** Later patches can select resources by these. */
const labelPatches = (kustomization: Written): Patch[] =>
  Object.entries(LABEL_FIELDS).flatMap(([pattern, field]) =>
    mappingsIn(kustomization, pattern).map((written) => ({
      selector: {},
      fragment: { pointer: ['metadata', field], ...written },
    })),
  );

const mergePatchesAt = ({ data }: Written, pattern: string, { files }: Layer): Patch[] =>
  pathsMatching(data, pattern).flatMap((path) => patchesIn(documentsIn(files.get(stringAt(data, ...path) ?? ''))));

/**
 * Lists what each kustomization may do to each resource, in Kustomize's order. Nothing here decides what is deployed:
 * a history is believed only where it ends in the value that Kustomize really gave.
 */
export class Walk {
  /** By the mapping that holds each, since a base that is included twice has its entries once. */
  readonly entries = new Map<unknown, ImageEntry>();
  readonly aimed: Aimed[] = [];
  readonly subjects: Subject[];
  readonly #variables: { variable: Written; scope: Subject[] }[] = [];

  constructor(readonly root: Layer) {
    this.subjects = this.#through(root, []);
    for (const { variable, scope } of this.#variables) addVariable(variable, scope, this.subjects, root);
  }

  /** A Component starts with its parent's resources. */
  #through(layer: Layer, inherited: Subject[]): Subject[] {
    const own = layer.resources.flatMap((part) => {
      if (part.kind === 'layer') return this.#through(part, []);
      return part.kind === 'file' ? fromFile(part, layer) : fromChart(part, layer);
    });
    let subjects = [...inherited, ...own];
    generate(subjects, layer, 'ConfigMap', 'configMapGenerator');
    generate(subjects, layer, 'Secret', 'secretGenerator');
    for (const component of layer.components) subjects = this.#through(component, subjects);

    const { kustomization, plugins } = layer;
    const items = (field: string) => mappingsIn(kustomization, `${field}.*`);
    patch(subjects, layer, mergePatchesAt(kustomization, 'patchesStrategicMerge.*', layer));
    this.#patch('patches', subjects, layer);
    rename(subjects, layer);
    patch(subjects, layer, labelPatches(kustomization));
    this.#patch('patchesJson6902', subjects, layer);
    for (const item of [...items('images'), ...items('imageTags')]) this.#addEntry(item, subjects, layer);
    const replacements = replacementsIn(kustomization, layer);
    for (const item of replacements) addReplacement(item, subjects, layer);
    this.aimed.push(...aimedReplacements(replacements, layer.staged.replacements, subjects));
    for (const plugin of plugins) if (plugin.field === 'transformers') this.#transform(plugin, subjects, layer);
    this.#variables.push(...items('vars').map((variable) => ({ variable, scope: subjects })));
    return subjects;
  }

  #patch(field: string, subjects: Subject[], layer: Layer): void {
    for (const [index, item] of mappingsIn(layer.kustomization, `${field}.*`).entries()) {
      const patches = patchesOf(item, layer.files);
      patch(subjects, layer, patches);
      this.aimed.push(...aimedPatch(item, mappingAt(layer.staged, field, index), patches, subjects));
    }
  }

  #transform(plugin: Written, subjects: Subject[], layer: Layer): void {
    if (String(plugin.data.kind).startsWith('Patch')) {
      patch(subjects, layer, [...mergePatchesAt(plugin, 'paths.*', layer), ...patchesOf(plugin, layer.files)]);
    }
    addAffix(plugin, subjects, layer);
    for (const item of mappingsIn(plugin, 'imageTag')) this.#addEntry(item, subjects, layer);
    for (const item of replacementsIn(plugin, layer)) addReplacement(item, subjects, layer);
  }

  #addEntry(written: Written, subjects: Subject[], layer: Layer): void {
    const entry = remember(this.entries, written.data, () => imageEntry(written, layer));
    for (const subject of subjects) subject.changes.push({ kind: 'image', entry, layer });
  }
}
