import path from 'node:path';
import { remember } from '../../system/collections.ts';
import { scratchDir, writeFiles } from '../../system/scratch.ts';
import { bytesOf, type Chart, digestOf, distinctSubcharts, textOf } from './chart.ts';

export type StagedFile = [string, string | Uint8Array];

/** Applies `.helmignore` here, chart by chart: in the copy, Helm would apply the parent's to its dependencies too. */
async function keptFiles(chart: Chart): Promise<string[]> {
  const files = chart.files.filter((name) => name !== '.helmignore');
  if (chart.archive || chart.vendored || files.length === chart.files.length) return files;
  const { default: ignore } = await import('ignore');
  const rules = textOf(chart, '.helmignore').split('\n');
  return ignore({ ignorecase: false, allowRelativePaths: true })
    .add(rules.map((rule) => rule.trim()))
    .filter(files);
}

/** A copy of the chart in `folder`, with every dependency in its `charts/`. */
async function stage(chart: Chart, folder: string): Promise<StagedFile[]> {
  const own = (await keptFiles(chart)).map((name): StagedFile => [`${folder}/${name}`, bytesOf(chart, name)]);
  const below = distinctSubcharts(chart).map(async (sub, index): Promise<StagedFile[]> => {
    const place = `${folder}/charts/${index}`;
    return sub.archive && sub.complete ? [[`${place}.tgz`, sub.archive]] : stage(sub, place);
  });
  return [...own, ...(await Promise.all(below)).flat()];
}

const copies = new Map<string, Promise<string>>();

/** The folder of the chart's copy, which is written once and serves every render of the run. */
export const copyOf = (chart: Chart): Promise<string> =>
  remember(copies, digestOf(chart), async () => {
    const dir = scratchDir();
    writeFiles(dir, await stage(chart, 'chart'));
    return path.join(dir, 'chart');
  });
