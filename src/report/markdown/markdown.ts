import type { Report } from '../../model/report.ts';
import { groupBy } from '../../system/collections.ts';
import { needsAttention, scope, showExceptionState, some, unseen, verdict, withStatus } from '../wording.ts';
import { findingDetails, findingTable, ICONS, link, type View } from './findings.ts';
import { page, type Room, type Section, section } from './sections.ts';
import { code, paragraphs, prose, row, tableHead } from './syntax.ts';
import { variantTables } from './variants.ts';

export function headline(report: Report, title = `imagegate ${verdict(report)}`): string {
  const icon = !report.passed ? ICONS.error : needsAttention(report) ? ICONS.warning : '✅';
  return `## ${icon} ${title}\n\n${prose(scope(report))}\n\n`;
}

export const noVerdictPage = (reason: string): string =>
  `## ❌ imagegate reached no verdict\n\n${paragraphs(reason)}\n`;

export function imageChanges(report: Report): Section {
  const faults = groupBy(withStatus(report, 'new'), ({ image }) => image);
  const rows = report.imageChanges.map(({ from, to, resources }) => {
    const change = from === undefined ? 'Added' : to === undefined ? 'Removed' : 'Changed';
    const worst = to === undefined ? undefined : faults.get(to)?.[0];
    const names = [from, to].flatMap((image) => (image === undefined ? [] : [code(image)])).join('<br>→ ');
    return row([change, worst ? `${names} ${ICONS[worst.severity]}` : names, some(resources, 2, code)]);
  });
  return section('Image changes', 'change', rows, tableHead(['Change', 'Image', 'Used by']));
}

export function exceptions(report: Report, view: View): Section {
  const rows = report.exceptions.map((exception) =>
    row([code(exception.covers), showExceptionState(exception), prose(exception.reason), link(exception, view)]),
  );
  return section('Exceptions to review', 'exception', rows, tableHead(['Covers', 'State', 'Reason', 'Where']));
}

export function notes(report: Report): Section {
  const items = report.notes.map((note) => `- ${prose(note)}\n`);
  return section('Notes', 'note', items);
}

export const notSeen = (report: Report): Section => ({
  head: '**Not seen:**',
  items: unseen(report).map((sentence) => ` ${prose(sentence)}`),
  tail: '\n\n',
  noun: 'note',
});

export const newFindings = (report: Report, view: View): Section[] =>
  findingDetails(report.base === undefined ? 'Findings' : 'New findings', withStatus(report, 'new'), view);

/** The whole report, as in a job summary. */
export function formatMarkdown(report: Report, view: View, room?: Room): string {
  const sections = [
    notes(report),
    ...newFindings(report, view),
    imageChanges(report),
    ...variantTables(report),
    findingTable('Existing findings', 'finding', withStatus(report, 'existing'), view),
    findingTable('Waived findings', 'finding', withStatus(report, 'waived'), view),
    exceptions(report, view),
    notSeen(report),
  ];
  return page(headline(report), sections, room);
}
