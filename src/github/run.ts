import { setOutput } from '@actions/core';
import { annotation } from '../report/annotations.ts';
import { describeCrash, NO_VERDICT } from '../system/errors.ts';
import { lookAhead } from '../targets/look-ahead.ts';
import { openClone } from './clone.ts';
import { readEvent } from './event.ts';
import { readInputs } from './inputs.ts';
import type { Job } from './publish.ts';
import { emit } from './runner.ts';

function openJob(): Job {
  const inputs = readInputs();
  const event = readEvent();
  return { inputs, event, clone: openClone(inputs, event) };
}

/** Returns the exit code, which is the command's. */
export async function run(): Promise<number> {
  let job: Job | undefined;
  try {
    job = openJob();
    // Git answers while the rest loads. Whoever needs the commit meets a failure again.
    job.clone.head().catch(() => {});
    if (!job.inputs.merge) await lookAhead(job.inputs.check.cwd);
    return await (await import('./job.ts')).runJob(job);
  } catch (error) {
    const reason = describeCrash(error);
    emit(annotation('error', reason, 'imagegate reached no verdict'));
    setOutput('passed', 'false');
    await (await import('./publish.ts')).publishNoVerdict(job, reason);
    return NO_VERDICT;
  }
}
