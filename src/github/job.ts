import { info } from '@actions/core';
import { sourceLines } from '../repo/source-lines.ts';
import { formatText } from '../report/text.ts';
import { judge } from './judge.ts';
import { setOutputs, writeReports } from './outputs.ts';
import { type Job, publish } from './publish.ts';

/** Judges, reports and publishes. Gives the exit code. */
export async function runJob(job: Job): Promise<number> {
  const { inputs, event, clone } = job;
  const report = await judge(inputs, event, clone);
  const sourceLine = sourceLines(inputs.check.cwd);
  await writeReports(report, inputs, sourceLine);
  info(formatText(report, { color: !process.env.NO_COLOR, sourceLine }).trimEnd());
  setOutputs(report);
  // A shard's findings are shown once, by the step that merges them.
  if (!report.shard) await publish(job, report, sourceLine);
  return report.passed ? 0 : 1;
}
