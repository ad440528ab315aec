import type { Locator } from '../../model/place.ts';
import type { Inputs } from '../../model/render.ts';
import type { KustomizeSpec } from '../../model/target.ts';
import type { Tree } from '../../model/tree.ts';
import { inside } from '../../repo/paths.ts';
import { remember, unique } from '../../system/collections.ts';
import { helmRenderer } from '../helm/renderer.ts';
import { unlessBroken } from '../../system/broken.ts';
import { chartsIn, chartUse } from './charts.ts';
import { rootKustomization } from './edits.ts';
import type { Written } from './fields.ts';
import { kustomizationNames } from './file.ts';
import { kustomizationFiles, readKustomization } from './kustomization.ts';
import { fileIn, type Site, siteAt, suppliers } from './mount.ts';
import { inflatesChart, pluginsIn } from './plugins.ts';
import { kustomizationReferences, mayBeFolder, pluginReferences, type Reference } from './references.ts';
import { isRemote } from './remote.ts';

/** What one kustomization names itself. */
interface Direct extends Inputs {
  folders: Folder[];
}

interface Folder {
  dir: string;
  /** Set if the folder builds plugin configurations: the kustomization from which the paths in those start. */
  user?: string;
}

const byTree = new WeakMap<Tree, Map<string, Direct>>();

const unplaced: Locator = () => Promise.reject(new Error('Inputs are listed without places'));

function addChart(direct: Direct, chart: Written, site: Site): void {
  unlessBroken(() => {
    const { spec, values, homes } = chartUse(chart, site);
    const local = values.flatMap((layer) => ('url' in layer ? [] : [layer]));
    const { reads, claims, remote } = helmRenderer.inputs({ ...spec, values: local }, site.mount.tree);
    direct.reads.push(...homes, ...reads);
    direct.claims.push(...claims);
    direct.remote ||= remote || local.length < values.length;
  });
}

function addPlugins(direct: Direct, read: () => string, site: Site): void {
  unlessBroken(() => {
    for (const plugin of pluginsIn(read(), () => unplaced)) {
      if (inflatesChart(plugin)) addChart(direct, plugin, site);
      for (const reference of pluginReferences(plugin.data)) addReference(direct, reference, site);
    }
  });
}

function addReference(direct: Direct, reference: Reference, site: Site, pluginUser?: string): void {
  const { mount } = site;
  const user = reference.role === 'plugin' ? site.dir : pluginUser;
  const holdsPlugins = user !== undefined && mayBeFolder(reference);
  if (reference.inline) return holdsPlugins ? addPlugins(direct, () => reference.location, site) : undefined;

  direct.remote ||= isRemote(reference.location);
  const path = inside(site.dir, reference.location);
  if (path === undefined) return;
  const file = fileIn(mount, path);
  if (file === undefined && isRemote(reference.location)) return;
  if (file !== undefined) direct.claims.push(file);
  if (file !== undefined && holdsPlugins) addPlugins(direct, () => mount.tree.text(file), { mount, dir: user });

  if (file === undefined && mayBeFolder(reference)) direct.folders.push({ dir: path, user });
  // A folder is read through its kustomization alone. A path that is missing may come back as either.
  const isPlainFolder = (supplier: string) => mount.tree.isDir(supplier) && mount.tree.realPath(supplier) === supplier;
  direct.reads.push(...suppliers(mount, path).filter((supplier) => !isPlainFolder(supplier)), ...(file ? [file] : []));
}

/** What a kustomization that cannot be parsed seems to list. Its bases must not be judged as if they were deployed. */
function pathsMentioned(site: Site): Written | undefined {
  const [file] = kustomizationFiles(site);
  if (file === undefined) return undefined;
  const text = site.mount.tree.text(file).replace(/#.*/g, '');
  const words = text.match(/[\w./-]+:?/g) ?? [];
  return { data: { resources: words.filter((word) => /\w/.test(word) && !word.endsWith(':')) }, locate: unplaced };
}

function directInputs(site: Site, read: () => Written | undefined, pluginUser?: string): Direct {
  const names = kustomizationNames(site.dir).flatMap((name) => suppliers(site.mount, name));
  const direct: Direct = { reads: [...names, ...kustomizationFiles(site)], claims: [], folders: [] };
  unlessBroken(() => {
    const kustomization = unlessBroken(read) ?? pathsMentioned(site);
    if (!kustomization) return;
    for (const reference of kustomizationReferences(kustomization.data)) {
      addReference(direct, reference, site, pluginUser);
    }
    for (const chart of chartsIn(kustomization)) addChart(direct, chart, site);
  });
  return direct;
}

export function kustomizeInputs(spec: KustomizeSpec, tree: Tree): Inputs {
  if (spec.checkout) return { reads: [], claims: [], remote: true };
  const mount = { tree, copies: spec.copies };
  const known = spec.copies ? new Map<string, Direct>() : remember(byTree, tree, () => new Map<string, Direct>());
  const inputsOf = ({ dir, user }: Folder) =>
    remember(known, `${dir}\0${user}`, () => {
      const site = siteAt(mount, dir);
      const direct = directInputs(site, () => readKustomization(site), user);
      return { ...direct, claims: [...kustomizationFiles(site), ...direct.claims] };
    });

  const root = siteAt(mount, spec.dir);
  const reached = new Set([directInputs(root, () => rootKustomization(spec, root, unplaced))]);
  for (const { folders } of reached) folders.forEach((folder) => reached.add(inputsOf(folder)));
  const all = [...reached];
  // In a cycle the root is its own base. Claiming it would leave nobody to report that.
  const own = kustomizationFiles(root);
  return {
    reads: unique(all.flatMap(({ reads }) => reads)),
    claims: unique(all.flatMap(({ claims }) => claims)).filter((file) => !own.includes(file)),
    remote: all.some(({ remote }) => remote),
  };
}
