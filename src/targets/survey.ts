import type { Tree } from '../model/tree.ts';
import { kustomizationIn, kustomizationNames } from '../render/kustomize/file.ts';
import { MANIFEST_FILE } from '../render/manifest-file.ts';
import { childOf, dirOf, nameOf } from '../repo/paths.ts';
import type { Revision } from '../repo/revision.ts';
import { remember } from '../system/collections.ts';
import { unlessBroken } from '../system/broken.ts';

/** What a revision's file names say could be deployed. */
export interface Survey {
  /** Each chart's folder, with its `ci/*-values.yaml` files. Subcharts are not listed. */
  charts: Map<string, string[]>;
  kustomizations: string[];
  manifests: string[];
}

const KUSTOMIZATION_NAMES = new Set(kustomizationNames('.'));
const NEVER_DEPLOYED = /(?:^|\/)(?:node_modules|\.github\/workflows)\/|(?:^|\/)\.imagegate\.ya?ml$/;
const GO_VENDOR = /(?<=(?:^|\/)vendor\/)[^/]+\.[a-z]+\//;
const CHART_PART = /^(?:(?:templates|charts|crds)\/|ci\/.*values|(?:Chart|requirements|values[^/]*)\.(?:ya?ml|json)$)/;
const CI_VALUES = /^ci\/[^/]+-values\.ya?ml$/;

const ANY_FILE = /\.Files\.Glob \(?(?:printf )?"[*{]/;
const ACTION = /\{\{.*?(?:\}\}|$)/gs;
/** The first step of what may be a path: a string in a template's action, or a value. A word of prose is neither. */
const PATH_IN_ACTION = /["`](?:\.\/)?([\w.-]+)(?=["`/*])/g;
const PATH_IN_VALUES = /(?:[:-] +|[[,] *|["'])(?:\.\/)?([\w.-]+)(?=["'/*,\]}]| *$)/gm;

const firstSteps = (text: string, pattern: RegExp) => [...text.matchAll(pattern)].map(([, step]) => step!);

/** Tells the files and folders of a chart that its templates may put into what they render, perhaps filled in. */
function embeddedBy(tree: Tree, chart: string): (name: string) => boolean {
  const templates = tree.filesBelow(childOf(chart, 'templates')).map((file) => tree.text(file));
  const reading = templates.filter((text) => text.includes('.Files'));
  if (reading.length === 0) return () => false;
  if (reading.some((text) => ANY_FILE.test(text))) return () => true;
  const values = childOf(chart, 'values.yaml');
  const actions = templates.flatMap((text) => text.match(ACTION) ?? []).join('\n');
  const written = tree.isFile(values) ? tree.text(values).replace(/#.*/g, '') : '';
  const named = new Set([...firstSteps(actions, PATH_IN_ACTION), ...firstSteps(written, PATH_IN_VALUES)]);
  return (name) => named.has(name);
}

/** `go mod vendor` copies other projects' test data along with their code. */
function isInGoDependency(tree: Tree, file: string): boolean {
  const module = file.includes('vendor/') && GO_VENDOR.exec(file);
  return !!module && tree.isFile(`${file.slice(0, module.index)}modules.txt`);
}

export const isNeverDeployed = (tree: Tree, file: string): boolean =>
  NEVER_DEPLOYED.test(file) || isInGoDependency(tree, file);

export function survey({ tree, files, links }: Revision, isExcluded: (file: string) => boolean): Survey {
  const chartDirs = new Set(files.filter((file) => file === 'Chart.yaml' || file.endsWith('/Chart.yaml')).map(dirOf));
  const chartAt = (dir: string): string | undefined =>
    chartDirs.has(dir) ? dir : dir === '.' ? undefined : chartAt(dirOf(dir));
  const below = (chart: string, file: string) => (chart === '.' ? file : file.slice(chart.length + 1));
  const embedded = new Map<string, ((name: string) => boolean) | undefined>();
  const isEmbedded = (chart: string, file: string) =>
    remember(embedded, chart, () => unlessBroken(() => embeddedBy(tree, chart)))?.(below(chart, file).split('/')[0]!);
  // A link to a manifest that is judged anyway would only repeat its findings.
  const repeats = new Set(
    links.filter(
      (link) =>
        tree.realPath(link) !== link && MANIFEST_FILE.test(tree.realPath(link)) && !isExcluded(tree.realPath(link)),
    ),
  );

  const found: Survey = { charts: new Map(), kustomizations: [], manifests: [] };
  const ciValues: [string, string][] = [];
  let templates: string | undefined;
  for (const file of files) {
    // Most files are templates, and those of a chart follow each other.
    if (templates !== undefined && file.startsWith(templates)) continue;
    const name = nameOf(file);
    const isChart = name === 'Chart.yaml';
    const dir = dirOf(file);
    const chart = isChart && dir === '.' ? undefined : chartAt(isChart ? dirOf(dir) : dir);
    if (chart !== undefined && CHART_PART.test(below(chart, file))) {
      if (dir === childOf(chart, 'templates')) templates = `${dir}/`;
      if (CI_VALUES.test(below(chart, file)) && !isExcluded(file)) ciValues.push([chart, file]);
      continue;
    }
    const isKustomization = KUSTOMIZATION_NAMES.has(name) && kustomizationIn(tree, dir) !== undefined;
    if (!(isKustomization || MANIFEST_FILE.test(name)) || isNeverDeployed(tree, file) || isExcluded(file)) continue;
    if (isChart) found.charts.set(dir, []);
    else if (isKustomization) found.kustomizations.push(file);
    else if (chart !== undefined && isEmbedded(chart, file)) continue;
    else if (!repeats.has(file)) found.manifests.push(file);
  }
  for (const [chart, file] of ciValues) found.charts.get(chart)?.push(file);
  return found;
}
