import path from 'node:path';
import type { Locator } from '../../model/place.ts';
import type { Rendering } from '../../model/render.ts';
import { listAt, type Mapping } from '../../model/resource.ts';
import type { Written } from './fields.ts';
import type { Kustomization } from './kustomization.ts';
import type { Outlined } from './outline.ts';

/** A file that a kustomization loads. */
export interface InputFile {
  kind: 'file';
  /** Its path in the build's scratch folder. */
  staged: string;
  /** What messages call it. */
  name: string;
  content: string | Buffer;
  locatorOf(document: number): Locator;
  /** Its path in the tree being checked, if it is a file of that. */
  file?: string;
}

/** Helm's output, as a file of resources. */
export interface InputChart {
  kind: 'chart';
  staged: string;
  name: string;
  /** Stands for the text in cache keys, so that Helm need not run to find a cached build. */
  key: string;
  secret: boolean;
  text(): Promise<string>;
  resources: Outlined[];
  rendering: Rendering;
  /** Whether a template or default of the chart holds the text, even one that is switched off. */
  mentions(text: string): Promise<boolean>;
}

export type Input = InputFile | InputChart;

export interface Plugin extends Written {
  field: 'generators' | 'transformers' | 'validators';
  /** Its configuration as Kustomize gets it. */
  staged: Mapping;
}

/** A kustomization with all that it loads. */
export interface Layer {
  kind: 'layer';
  /** Its folder in the build's scratch folder. */
  dir: string;
  /** What messages call it. */
  name: string;
  kustomization: Kustomization;
  /** The kustomization as Kustomize gets it: every path leads to a staged file or folder. */
  staged: Mapping;
  resources: (Layer | Input)[];
  components: Layer[];
  plugins: Plugin[];
  /** The files besides resources, by the text that names them. */
  files: Map<string, InputFile>;
}

export const emptyLayer = (dir: string, name: string, kustomization: Kustomization): Layer => ({
  kind: 'layer',
  dir,
  name,
  kustomization,
  staged: kustomization.data,
  resources: [],
  components: [],
  plugins: [],
  files: new Map(),
});

/** The leading `./` keeps Kustomize from taking any path for a URL. */
export const pathFrom = (layer: Layer, part: Layer | Input): string =>
  `./${path.posix.relative(layer.dir, part.kind === 'layer' ? part.dir : part.staged)}`;

export function addResource(layer: Layer, input: Input | Layer): void {
  layer.resources.push(input);
  layer.staged = { ...layer.staged, resources: [...listAt(layer.staged, 'resources'), pathFrom(layer, input)] };
}

const isLayer = (part: Layer | Input): part is Layer => part.kind === 'layer';

const layersBelow = (layer: Layer): Layer[] => [...layer.resources.filter(isLayer), ...layer.components];

/** A layer and all that it includes, each once. */
export function allLayers(root: Layer): Layer[] {
  const layers = new Set([root]);
  for (const layer of layers) layersBelow(layer).forEach((below) => layers.add(below));
  return [...layers];
}

export const allInputs = (root: Layer): Input[] =>
  allLayers(root).flatMap(({ resources, files }) => [
    ...resources.filter((part) => part.kind !== 'layer'),
    ...files.values(),
  ]);

export const allCharts = (root: Layer): InputChart[] => allInputs(root).filter((input) => input.kind === 'chart');
