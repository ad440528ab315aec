import { check } from '../check.ts';
import type { Report } from '../model/report.ts';
import { sourceLines } from '../repo/source-lines.ts';
import { FORMATS, formatReport } from '../report/formats.ts';
import { type Arguments, checkOptions } from './arguments.ts';
import { oneOf, parseFailOn } from './option-values.ts';
import { print, usesColor } from './terminal.ts';

async function printReport({ values }: Arguments, getReport: () => Promise<Report>): Promise<number> {
  const format = oneOf('format', values.format ?? 'text', FORMATS);
  const report = await getReport();
  const color = format === 'text' && usesColor();
  print(await formatReport(report, format, { color, sourceLine: sourceLines(process.cwd()) }));
  return report.passed ? 0 : 1;
}

export const checkCommand = (args: Arguments): Promise<number> =>
  printReport(args, async () => check(await checkOptions(args)));

export const mergeCommand = (args: Arguments): Promise<number> =>
  printReport(args, async () => {
    const failOn = args.values['fail-on'];
    const { mergeReports } = await import('../judge/merge.ts');
    return mergeReports(args.positionals, failOn === undefined ? undefined : parseFailOn(failOn));
  });
