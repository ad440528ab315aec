import { check } from '../check.ts';
import { IMAGES_ONLY } from '../model/options.ts';
import { counted } from '../report/wording.ts';
import { cacheHome } from '../system/cache-dir.ts';
import { unique } from '../system/collections.ts';
import { type Arguments, checkOptions } from './arguments.ts';
import { print, tell, tellFailures } from './terminal.ts';

/** Rendering everything fetches all that rendering needs. */
export async function fetchCommand(args: Arguments): Promise<number> {
  const report = await check({ ...(await checkOptions(args)), ...IMAGES_ONLY });
  const charts = unique(
    report.targets.flatMap((target) => target.charts ?? []).map(({ name, version }) => `${name} ${version}\n`),
  );
  print(charts.toSorted().join(''));
  const ready = report.targets.filter(({ rendered }) => rendered).length;
  tell(`${ready} of ${counted(report.targets.length, 'target')} can be checked with --offline from ${cacheHome()}.`);
  return tellFailures(report);
}
