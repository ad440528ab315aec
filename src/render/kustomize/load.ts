import { below, type Locator } from '../../model/place.ts';
import type { RenderContext } from '../../model/render.ts';
import type { Mapping } from '../../model/resource.ts';
import type { Target } from '../../model/target.ts';
import { RenderError } from '../../system/errors.ts';
import { pluginFile, runBuild } from './build.ts';
import { chartsIn, refuseMisspeltCharts, withoutCharts } from './charts.ts';
import { withValue, type Written } from './fields.ts';
import { blaming, follow, readInput, within } from './follow.ts';
import { type Kustomization, readKustomization } from './kustomization.ts';
import { addResource, allLayers, emptyLayer, type InputFile, type Layer, pathFrom, type Plugin } from './layer.ts';
import { type Site, stagedPath, standingIn } from './mount.ts';
import { inflatesChart, placedAmong, pluginsIn, refuseUnlessBuiltin } from './plugins.ts';
import { kustomizationReferences, pluginReferences, type Reference } from './references.ts';

const PLUGIN_FIELDS = ['generators', 'transformers', 'validators'] as const;

/** Reads kustomizations and all that they name, and rewrites them so that Kustomize finds it among the staged files. */
export class Loader {
  readonly #loaded = new Map<string, Layer>();
  readonly #open: Layer[] = [];

  constructor(
    private readonly target: Target,
    private readonly context: RenderContext,
    private readonly unrestricted: boolean,
  ) {}

  async load(site: Site, kustomization: Kustomization): Promise<Layer> {
    const { data, file } = kustomization;
    const layer = emptyLayer(stagedPath(site.mount, site.dir), file ?? site.dir, kustomization);
    layer.staged = withoutCharts(data);
    await refuseMisspeltCharts(kustomization);
    this.#open.push(layer);
    for (const reference of kustomizationReferences(data)) {
      if (reference.role === 'plugin') await this.#addPlugins(layer, site, reference);
      else layer.staged = await this.#add(layer, site, reference, { data: layer.staged, locate: kustomization.locate });
    }
    for (const chart of chartsIn(kustomization)) await this.#addChart(layer, site, chart);
    for (const field of PLUGIN_FIELDS) {
      if (!Array.isArray(data[field])) continue;
      layer.staged[field] = layer.plugins.flatMap((plugin, index) =>
        plugin.field === field ? [pluginFile(index)] : [],
      );
    }
    this.#open.pop();
    this.#loaded.set(layer.dir, layer);
    return layer;
  }

  async #follow(site: Site, reference: Reference, locate: Locator): Promise<InputFile | Layer> {
    const found = await follow(site, reference, locate, this.context);
    if ('kind' in found) return found;
    const dir = stagedPath(found.mount, found.dir);
    return blaming(below(locate, reference.path), async () => {
      const start = this.#open.findIndex((layer) => layer.dir === dir);
      if (start !== -1) {
        const cycle = this.#open.slice(start).map(({ name }) => name);
        throw new RenderError(`These kustomizations include each other: ${[...cycle, cycle[0]].join(' > ')}`);
      }
      const layer = this.#loaded.get(dir) ?? (await within(found, () => this.load(found, readKustomization(found)!)));
      const isComponent = layer.kustomization.data.kind === 'Component';
      if (isComponent === (reference.role === 'component')) return layer;
      throw new RenderError(
        `${found.dir} is ${isComponent ? 'a Component: list it under components' : 'no Component: list it under resources'}`,
      );
    });
  }

  /** Returns the holder's data with the reference rewritten. */
  async #add(layer: Layer, site: Site, reference: Reference, holder: Written): Promise<Mapping> {
    const found = await this.#follow(site, reference, holder.locate);
    if (reference.role === 'component' && found.kind === 'layer') layer.components.push(found);
    else if (reference.role === 'resource' || found.kind === 'layer') layer.resources.push(found);
    else layer.files.set(reference.location, found);

    const staged = pathFrom(layer, found);
    return withValue(holder.data, reference.path, reference.key === undefined ? staged : `${reference.key}=${staged}`);
  }

  async #addChart(layer: Layer, site: Site, chart: Written): Promise<void> {
    const { inflateChart } = await import('./inflate.ts');
    addResource(layer, await blaming(chart.locate, () => inflateChart(chart, site, this.target, this.context)));
  }

  /** A folder of configurations is built first, since its patches could change the paths in them. */
  async #pluginsIn(found: InputFile | Layer, at: Locator): Promise<Written[]> {
    if (found.kind === 'file') return readInput(found, (text) => pluginsIn(text, found.locatorOf));
    // A build leaves out what is marked as local configuration, which as a plugin would still run.
    const kept = withValue(found.staged, ['commonAnnotations', 'config.kubernetes.io/local-config'], 'false');
    const { context, unrestricted } = this;
    const output = await runBuild({ root: { ...found, staged: kept }, unrestricted, context });
    const files = allLayers(found).flatMap(({ resources }) => resources.filter((part) => part.kind === 'file'));
    const written = await Promise.all(files.map((file) => this.#pluginsIn(file, at)));
    return pluginsIn(output, () => standingIn(at)).map((plugin) => placedAmong(plugin, written.flat()));
  }

  async #addPlugins(layer: Layer, site: Site, reference: Reference): Promise<void> {
    const { locate } = layer.kustomization;
    const found = await this.#follow(site, reference, locate);
    for (const plugin of await this.#pluginsIn(found, below(locate, reference.path))) {
      await blaming(below(plugin.locate, ['kind']), () => refuseUnlessBuiltin(plugin));
      if (inflatesChart(plugin)) {
        await this.#addChart(layer, site, plugin);
        continue;
      }
      let staged = plugin.data;
      for (const inner of pluginReferences(plugin.data)) {
        staged = await this.#add(layer, site, inner, { data: staged, locate: plugin.locate });
      }
      layer.plugins.push({ ...plugin, field: reference.path[0] as Plugin['field'], staged });
    }
  }
}
