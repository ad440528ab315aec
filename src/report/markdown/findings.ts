import type { Place } from '../../model/place.ts';
import type { Finding, Fix } from '../../model/report.ts';
import { fixLines, type SourceLine } from '../fix-lines.ts';
import { affected, showPlace } from '../wording.ts';
import { folded, type Section, section } from './sections.ts';
import { code, codeBlock, paragraphs, prose, row, tableHead } from './syntax.ts';

export interface View {
  sourceLine: SourceLine;
  /** The address of a line, where the repository has a web page. */
  urlOf?(place: Place): string;
}

export const ICONS = { error: '❌', warning: '⚠️', notice: 'ℹ️' } as const;
/** Past this many, a table is easier to read. */
const IN_FULL = 15;
const RELATED = 5;

export function link(place: Place, view: View): string {
  const text = code(showPlace(place));
  return view.urlOf ? `[${text}](${view.urlOf(place)})` : text;
}

function showFix({ description, changes }: Fix, finding: Finding, view: View): string[] {
  const diffs = changes.flatMap((change) => {
    const lines = fixLines(change, view.sourceLine).map(({ sign, text }) => `${sign} ${text}`);
    if (lines.length === 0) return [];
    const elsewhere = change.file !== finding.file || changes.length > 1;
    const where = `In ${link({ file: change.file, line: change.startLine, column: 1 }, view)}:`;
    return [...(elsewhere ? [where] : []), codeBlock(lines.join('\n'), 'diff')];
  });
  return [`**Fix:** ${paragraphs(description)}`, ...diffs];
}

function inFull(finding: Finding, view: View): string {
  const { severity, rule, message, related, cause, fix } = finding;
  const facts = [
    `Affects ${affected(finding, code)}`,
    ...(cause ? [`Brought by the change at ${link(cause, view)}`] : []),
    ...related.slice(0, RELATED).map((place) => `${link(place, view)}: ${prose(place.message)}`),
  ];
  const blocks = [
    `#### ${ICONS[severity]} ${rule} at ${link(finding, view)}`,
    paragraphs(message),
    facts.map((fact) => `- ${fact}`).join('\n'),
    ...(fix ? showFix(fix, finding, view) : []),
  ];
  return `${blocks.join('\n\n')}\n\n`;
}

function inBrief(finding: Finding, view: View): string {
  const { severity, rule, message, fix, waivedBecause } = finding;
  const advice = fix ? `<br>**Fix:** ${prose(fix.description)}` : '';
  const more = waivedBecause === undefined ? advice : `<br>**Reason:** ${prose(waivedBecause)}`;
  return row([`${ICONS[severity]} ${rule}<br>${link(finding, view)}`, prose(message) + more]);
}

export function findingTable(title: string, noun: string, findings: Finding[], view: View, as = folded): Section {
  const rows = findings.map((finding) => inBrief(finding, view));
  return as(title, noun, rows, tableHead(['Rule and place', 'Finding']));
}

/** The worst findings in full, and the rest in a table. */
export function findingDetails(title: string, findings: Finding[], view: View): Section[] {
  const worst = findings.slice(0, IN_FULL).map((finding) => inFull(finding, view));
  const rest = findings.slice(IN_FULL);
  return [{ ...section(title, 'finding', worst), tail: '' }, findingTable('More findings', 'finding', rest, view)];
}
