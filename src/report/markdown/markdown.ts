import type { ImageChange, Report } from '../../model/report.ts';
import { counted, scope, showExceptionState, some, unseen, verdict, withStatus } from '../wording.ts';
import { findingDetails, findingTable, link, type View } from './findings.ts';
import { page, type Room, type Section, section } from './sections.ts';
import { code, paragraphs, prose, row, tableHead } from './syntax.ts';
import { variantTables } from './variants.ts';

export const headline = (report: Report): string =>
  `## ${report.passed ? '✅' : '❌'} imagegate ${verdict(report)}\n\n${prose(scope(report))}\n\n`;

export const noVerdictPage = (reason: string): string =>
  `## ❌ imagegate reached no verdict\n\n${paragraphs(reason)}\n`;

const bullets = (title: string, lines: string[]): Section =>
  section(
    title,
    'note',
    lines.map((line) => `- ${prose(line)}\n`),
  );

function imageChangeRow({ from, to, resources }: ImageChange): string {
  const change = from === undefined ? 'Added' : to === undefined ? 'Removed' : 'Changed';
  const names = [from, to].flatMap((image) => (image === undefined ? [] : [code(image)]));
  return row([change, names.join('<br>→ '), some(resources, 2, code)]);
}

export const imageChanges = (report: Report): Section =>
  section(
    'Image changes',
    'change',
    report.imageChanges.map(imageChangeRow),
    tableHead(['Change', 'Image', 'Used by']),
  );

export function exceptions(report: Report, view: View): Section {
  const rows = report.exceptions.map((exception) =>
    row([code(exception.covers), showExceptionState(exception), prose(exception.reason), link(exception, view)]),
  );
  return section('Exceptions to review', 'exception', rows, tableHead(['Covers', 'State', 'Reason', 'Where']));
}

export const notes = (report: Report): Section => bullets('Notes', report.notes);
export const notSeen = (report: Report): Section => bullets('Not seen', unseen(report));

export const newFindings = (report: Report, view: View): Section[] =>
  findingDetails(report.base === undefined ? 'Findings' : 'New findings', withStatus(report, 'new'), view);

/** The whole report, as in a job summary. */
export function formatMarkdown(report: Report, view: View, room?: Room): string {
  const others = (['existing', 'waived'] as const).map((status) => {
    const findings = withStatus(report, status);
    return findingTable(counted(findings.length, `${status} finding`), `${status} finding`, findings, view);
  });
  const sections = [
    notes(report),
    ...newFindings(report, view),
    ...others,
    imageChanges(report),
    ...variantTables(report),
    exceptions(report, view),
    notSeen(report),
  ];
  return page(headline(report), sections, room);
}
