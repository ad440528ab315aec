import type { Finding, Report } from '../model/report.ts';
import { findingDetails, findingTable, type View } from '../report/markdown/findings.ts';
import { exceptions, headline, notes, notSeen } from '../report/markdown/markdown.ts';
import { page, section } from '../report/markdown/sections.ts';
import { counted, needsAttention, tally, withStatus } from '../report/wording.ts';
import { hashOf } from '../system/hash.ts';
import { type Api, BODY_BYTES } from './api.ts';
import { summaryLink } from './comment.ts';
import type { Event } from './event.ts';

/** The issue is the audit's only memory: its second line lists the findings, by short hashes. */
const MEMORY = /^<!-- seen: ([\w ]*) -->\r?$/m;
const REMEMBERED = 4000;

const idOf = ({ fingerprint }: Finding): string => Number.parseInt(hashOf(fingerprint).slice(0, 9), 16).toString(36);

function recall(body: string | null | undefined): Set<string> | undefined {
  const ids = MEMORY.exec(body ?? '')?.[1];
  return ids === undefined ? undefined : new Set(ids.split(' ').filter(Boolean));
}

function compared(findings: Finding[], seen: Set<string> | undefined, view: View) {
  if (!seen) return { news: '', sections: findingDetails('Findings', findings, view) };
  const fresh = findings.filter((finding) => !seen.has(idOf(finding)));
  const open = findings.filter((finding) => seen.has(idOf(finding)));
  const gone = seen.size - new Set(open.map(idOf)).size;
  return {
    news: `Since the last audit: ${counted(fresh.length, 'new finding')}, ${gone} resolved.\n\n`,
    sections: [
      ...findingDetails('New since the last audit', fresh, view),
      findingTable('Still open', 'finding', open, view, section),
    ],
  };
}

function bodyOf(report: Report, event: Event, marker: string, earlier: string | null | undefined, view: View): string {
  const findings = withStatus(report, 'new');
  const { news, sections } = compared(findings, recall(earlier), view);
  const memory =
    findings.length <= REMEMBERED
      ? `<!-- seen: ${findings.map(idOf).join(' ')} -->\n`
      : `\nWith over ${REMEMBERED} findings, the next audit cannot tell which are new.\n\n`;
  const text = page(
    `${marker}\n${memory}${headline(report, `imagegate audit: ${tally(report)}`)}${news}`,
    [...sections, exceptions(report, view), notes(report), notSeen(report)],
    { bytes: BODY_BYTES, rest: `See the ${summaryLink(event)}.` },
  );
  return `${text}\n<sub>Each audit rewrites this text. The last one's ${summaryLink(event)} has the whole report.</sub>\n`;
}

/** Keeps one open issue for a branch while it has an error, a warning or an exception to review. */
export async function trackAudit(api: Api, event: Event, report: Report, view: View): Promise<void> {
  const marker = api.marker('audit', event.ref);
  const open = api.paginate.iterator(api.rest.issues.listForRepo, { ...api.repo, state: 'open', per_page: 100 });
  const issue = await api.findOwn(open, marker);
  const body = bodyOf(report, event, marker, issue?.body, view);
  const clean = report.exceptions.length === 0 && !needsAttention(report);

  if (issue) {
    const closing = clean ? ({ state: 'closed', state_reason: 'completed' } as const) : {};
    await api.rest.issues.update({ ...api.repo, issue_number: issue.number, body, ...closing });
  } else if (!clean) {
    const branch = event.ref?.replace(/^refs\/(heads|tags)\//, '') ?? 'the repository';
    await api.rest.issues.create({ ...api.repo, title: `imagegate audit of ${branch}`, body });
  }
}
