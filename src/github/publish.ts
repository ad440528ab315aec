import { info } from '@actions/core';
import type { Report } from '../model/report.ts';
import type { SourceLine } from '../report/fix-lines.ts';
import type { View } from '../report/markdown/findings.ts';
import { formatMarkdown, noVerdictPage } from '../report/markdown/markdown.ts';
import { encodePath } from '../report/wording.ts';
import { annotateFindings } from './annotate.ts';
import type { Clone } from './clone.ts';
import type { Event } from './event.ts';
import type { Inputs } from './inputs.ts';
import { headLines } from './lines.ts';
import { attempt, writeSummary } from './runner.ts';

export interface Job {
  inputs: Inputs;
  event: Event;
  clone: Clone;
}

/** GitHub drops a summary of more than 1 MiB whole. */
const SUMMARY = { bytes: 1_000_000, rest: 'The input `report-file` gives the whole report.' };
const AUDIT_EVENTS = ['schedule', 'workflow_dispatch'];
const FOR_PULLS = 'pull-requests: write';

/** Octokit is loaded only here. */
const connect = async ({ inputs, event }: Job, permission: string) =>
  (await import('./api.ts')).connect(inputs, event, permission);

/** Links lead to the commit that was judged, whose lines are the report's. A job that only merges may have none. */
async function viewOf({ event, clone }: Job, sourceLine: SourceLine): Promise<View> {
  const head = await clone.head().catch(() => undefined);
  if (!head || !event.repository) return { sourceLine };
  const blob = `${event.server}/${event.repository}/blob/${head.id}`;
  return { sourceLine, urlOf: ({ file, line }) => `${blob}/${encodePath(file)}#L${line}` };
}

/** Shows the verdict to people. Nothing that fails here changes it. */
export async function publish(job: Job, report: Report, sourceLine: SourceLine): Promise<void> {
  const { inputs, event, clone } = job;
  const { pull } = event;
  const { base } = report;
  const view = await viewOf(job, sourceLine);
  const onHead = pull && headLines(clone, pull);
  await annotateFindings(report, onHead);
  await writeSummary(formatMarkdown(report, view, SUMMARY));

  if (inputs.comment && pull) {
    await attempt('comment on the pull request', async () => {
      const api = await connect(job, FOR_PULLS);
      await (await import('./comment.ts')).commentOn(api, event, pull, report, view);
      if (!base || !onHead) return;
      const { suggestFixes } = await import('./suggestions.ts');
      await attempt('suggest fixes', () => suggestFixes(api, pull, report, { clone, base, onHead }));
    });
  }
  if (inputs.auditIssue && AUDIT_EVENTS.includes(event.name) && !base) {
    await attempt('keep the audit issue', async () => {
      const { trackAudit } = await import('./audit.ts');
      await trackAudit(await connect(job, 'issues: write'), event, report, view);
    });
  } else if (inputs.auditIssue) {
    info(`The audit issue is left alone: only a full check on ${AUDIT_EVENTS.join(' or ')} keeps it.`);
  }
}

/** An earlier comment must not go on saying that the pull request passed. */
export async function publishNoVerdict(job: Job | undefined, reason: string): Promise<void> {
  const markdown = noVerdictPage(reason);
  await writeSummary(markdown);
  const pull = job?.event.pull;
  if (!pull || !job.inputs.comment || job.inputs.check.shard) return;
  await attempt('comment on the pull request', async () => {
    const { keepComment } = await import('./comment.ts');
    await keepComment(await connect(job, FOR_PULLS), pull, markdown, false);
  });
}
