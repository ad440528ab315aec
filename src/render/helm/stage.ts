import path from 'node:path';
import { remember } from '../../system/collections.ts';
import { scratchDir, writeFiles } from '../../system/scratch.ts';
import { bytesOf, type Chart, digestOf, distinctSubcharts, textOf } from './chart.ts';

export type StagedFile = [string, string | Uint8Array];

/** Applies `.helmignore` here, chart by chart: in the copy, Helm would apply the parent's to its dependencies too. */
export async function keptFiles(chart: Chart): Promise<string[]> {
  const files = chart.files.filter((name) => name !== '.helmignore');
  if (chart.archive || chart.vendored || files.length === chart.files.length) return files;
  const { default: ignore } = await import('ignore');
  const rules = textOf(chart, '.helmignore').split('\n');
  return ignore({ ignorecase: false, allowRelativePaths: true })
    .add(rules.map((rule) => rule.trim()))
    .filter(files);
}

type Rewrite = (text: string) => string;

/** A copy of the chart in `folder`, with every dependency in its `charts/`. */
async function stage(chart: Chart, folder: string, rewrite?: Rewrite): Promise<StagedFile[]> {
  const contentOf = (name: string) =>
    rewrite && /^(?:templates\/|values\.yaml$)/.test(name) ? rewrite(textOf(chart, name)) : bytesOf(chart, name);
  const own = (await keptFiles(chart)).map((name): StagedFile => [`${folder}/${name}`, contentOf(name)]);
  const below = distinctSubcharts(chart).map(async (sub, index): Promise<StagedFile[]> => {
    const place = `${folder}/charts/${index}`;
    return sub.archive && sub.complete && !rewrite ? [[`${place}.tgz`, sub.archive]] : stage(sub, place, rewrite);
  });
  return [...own, ...(await Promise.all(below)).flat()];
}

/** The folder of a new copy, whose templates and defaults have been through `rewrite`. */
export async function editedCopyOf(chart: Chart, rewrite?: Rewrite): Promise<string> {
  const dir = scratchDir();
  writeFiles(dir, await stage(chart, 'chart', rewrite));
  return path.join(dir, 'chart');
}

const copies = new Map<string, Promise<string>>();

/** The folder of the chart's copy, which is written once and serves every render of the run. */
export const copyOf = (chart: Chart): Promise<string> => remember(copies, digestOf(chart), () => editedCopyOf(chart));
