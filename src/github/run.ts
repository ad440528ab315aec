import { info, setOutput } from '@actions/core';
import { sourceLines } from '../repo/source-lines.ts';
import { annotation } from '../report/annotations.ts';
import { formatText } from '../report/text.ts';
import { describeCrash, NO_VERDICT } from '../system/errors.ts';
import { openClone } from './clone.ts';
import { readEvent } from './event.ts';
import { readInputs } from './inputs.ts';
import { judge } from './judge.ts';
import { setOutputs, writeReports } from './outputs.ts';
import { type Job, publish, publishNoVerdict } from './publish.ts';
import { emit } from './runner.ts';

function openJob(): Job {
  const inputs = readInputs();
  const event = readEvent();
  return { inputs, event, clone: openClone(inputs, event) };
}

async function runJob(job: Job): Promise<number> {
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

/** Returns the exit code, which is the command's. */
export async function run(): Promise<number> {
  let job: Job | undefined;
  try {
    job = openJob();
    return await runJob(job);
  } catch (error) {
    const reason = describeCrash(error);
    emit(annotation('error', reason, 'imagegate reached no verdict'));
    setOutput('passed', 'false');
    await publishNoVerdict(job, reason);
    return NO_VERDICT;
  }
}
