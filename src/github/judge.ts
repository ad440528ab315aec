import fs from 'node:fs';
import path from 'node:path';
import { info } from '@actions/core';
import { check } from '../check.ts';
import type { CheckOptions } from '../model/options.ts';
import type { Report } from '../model/report.ts';
import { compareText } from '../system/collections.ts';
import { NoVerdict } from '../system/errors.ts';
import { findBase } from './base.ts';
import type { Clone } from './clone.ts';
import type { Event } from './event.ts';
import type { Inputs } from './inputs.ts';

const APPROVAL_LABEL = 'imagegate-approved';
const PROGRESS_SECONDS = 10;

function policyFrom(inputs: Inputs, event: Event): CheckOptions['policyFrom'] {
  if (inputs.policyFrom === 'head') return { side: 'head', approvedBy: 'the input policy-from' };
  const approved = event.pull?.labels.some((label) => label.toLowerCase() === APPROVAL_LABEL);
  return approved ? { side: 'head', approvedBy: `the label ${APPROVAL_LABEL}` } : { side: 'base' };
}

function progressLog(): CheckOptions['onProgress'] {
  let last = Date.now();
  return (done, total) => {
    if (Date.now() - last < PROGRESS_SECONDS * 1000) return;
    last = Date.now();
    info(`Rendered ${done} of ${total} targets.`);
  };
}

/** A folder stands for the JSON files below it, as actions/download-artifact leaves them. */
function reportsAt(location: string): string[] {
  if (fs.statSync(location, { throwIfNoEntry: false })?.isFile()) return [location];
  const names = fs.existsSync(location) ? fs.readdirSync(location, { recursive: true, encoding: 'utf8' }) : [];
  const reports = names.filter((name) => name.endsWith('.json')).toSorted(compareText);
  if (reports.length > 0) return reports.map((name) => path.join(location, name));
  throw new NoVerdict(`The input merge names ${location}, which holds no report. See whether the shards ran.`);
}

export async function judge(inputs: Inputs, event: Event, clone: Clone): Promise<Report> {
  if (inputs.merge) {
    const { mergeReports } = await import('../judge/merge.ts');
    const files = inputs.merge.flatMap((name) => reportsAt(path.resolve(inputs.check.cwd, name)));
    return mergeReports(files, inputs.check.failOn);
  }
  const { commit, note } = await findBase(event, clone, inputs.base);
  const report = await check({
    ...inputs.check,
    base: commit === undefined ? undefined : { commit },
    policyFrom: policyFrom(inputs, event),
    onProgress: progressLog(),
  });
  return note === undefined ? report : { ...report, notes: [note, ...report.notes] };
}
