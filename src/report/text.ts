import picocolors from 'picocolors';
import type { Finding, Fix, ImageChange, Report } from '../model/report.ts';
import { fixLines, type SourceLine } from './fix-lines.ts';
import type { FormatOptions } from './formats.ts';
import { clip, plain, plainLine } from './plain.ts';
import { affected, scope, showExceptionState, showPlace, unseen, verdict, withStatus } from './wording.ts';

type Colors = ReturnType<typeof picocolors.createColors>;

const SEVERITY_COLORS = { error: 'red', warning: 'yellow', notice: 'cyan' } as const;
const SIGN_COLORS = { '+': 'green', '-': 'red', ' ': 'dim', '…': 'dim' } as const;
const LINE_WIDTH = 200;
const MESSAGE_LENGTH = 4000;
const BRIEF_ROWS = 20;

const indent = (lines: string[]): string[] => lines.map((line) => `  ${line}`.trimEnd());
const linesOf = (text: string): string[] => plain(clip(text, MESSAGE_LENGTH)).split('\n');

/** The source line with a caret under the column. Of a long line, such as minified JSON, only the part around it. */
function excerpt(finding: Finding, sourceLine: SourceLine, colors: Colors): string[] {
  const text = sourceLine(finding)?.trimEnd().replaceAll('\t', ' ');
  if (!text) return [];
  const at = finding.column - 1;
  const before = at > LINE_WIDTH / 2 ? `…${text.slice(at - LINE_WIDTH / 4, at)}` : text.slice(0, at);
  const gutter = String(finding.line);
  const caret = ' '.repeat(plainLine(before).length) + colors[SEVERITY_COLORS[finding.severity]]('^');
  return [
    `${colors.dim(`${gutter} |`)} ${plainLine(clip(before + text.slice(at), LINE_WIDTH))}`,
    `${colors.dim(`${' '.repeat(gutter.length)} |`)} ${caret}`,
  ];
}

function showFix({ description, changes }: Fix, sourceLine: SourceLine, colors: Colors): string[] {
  const [first, ...rest] = linesOf(description);
  const diffs = changes.flatMap((change) => {
    const lines = fixLines(change, sourceLine).map(({ sign, text }) =>
      colors[SIGN_COLORS[sign]](plainLine(`${sign} ${clip(text, LINE_WIDTH)}`)),
    );
    return lines.length === 0 ? [] : [colors.dim(plainLine(`${change.file}:${change.startLine}`)), ...lines];
  });
  return [`${colors.green('fix:')} ${first}`, ...indent([...rest, ...diffs])];
}

function inFull(finding: Finding, sourceLine: SourceLine, colors: Colors): string[] {
  const { severity, rule, related, cause, fix } = finding;
  const labelled = (label: string, text: string) => `${colors.dim(`${label}:`)} ${plainLine(clip(text, 600))}`;
  const title = colors.bold(colors[SEVERITY_COLORS[severity]](`${severity}[${rule}]`));
  return [
    `${title} ${colors.bold(plainLine(`${showPlace(finding)}:${finding.column}`))}`,
    ...indent([
      ...linesOf(finding.message),
      ...excerpt(finding, sourceLine, colors),
      labelled('affects', affected(finding)),
      ...(cause ? [labelled('cause', `the change at ${showPlace(cause)}`)] : []),
      ...related.map((place) => labelled('see', `${showPlace(place)}: ${place.message}`)),
      ...(fix ? showFix(fix, sourceLine, colors) : []),
    ]),
  ];
}

function inBrief(finding: Finding): string {
  const subject = finding.image || finding.message.split('\n', 1).join('');
  const reason = finding.waivedBecause === undefined ? '' : ` (${finding.waivedBecause})`;
  return `${showPlace(finding)} ${finding.rule} ${subject}${reason}`;
}

function showImageChange({ from, to }: ImageChange): string {
  if (from === undefined) return `+ ${to}`;
  return to === undefined ? `- ${from}` : `~ ${from} -> ${to}`;
}

function list(title: string, rows: string[], colors: Colors, most = Infinity): string[] {
  if (rows.length === 0) return [];
  const shown = rows.slice(0, most).map((row) => plainLine(clip(row, MESSAGE_LENGTH)));
  if (rows.length > most) shown.push(`and ${rows.length - most} more, which the JSON report lists`);
  return [colors.bold(title), ...indent(shown)];
}

/** For a terminal or a CI log. The verdict comes last, where the eye lands. */
export function formatText(report: Report, { color, sourceLine }: FormatOptions): string {
  const colors = picocolors.createColors(color);
  const exceptions = report.exceptions.map(
    (exception) => `${showPlace(exception)} ${exception.covers} ${showExceptionState(exception)} (${exception.reason})`,
  );
  const blocks = [
    ...withStatus(report, 'new').map((finding) => inFull(finding, sourceLine, colors)),
    list('Existing findings', withStatus(report, 'existing').map(inBrief), colors, BRIEF_ROWS),
    list('Waived findings', withStatus(report, 'waived').map(inBrief), colors, BRIEF_ROWS),
    list('Image changes', report.imageChanges.map(showImageChange), colors, BRIEF_ROWS),
    list('Exceptions to review', exceptions, colors),
    list('Notes', report.notes, colors),
    list('Not seen', unseen(report), colors),
    [plainLine(scope(report)), colors.bold(colors[report.passed ? 'green' : 'red'](`imagegate ${verdict(report)}`))],
  ];
  return blocks.flatMap((lines) => (lines.length > 0 ? [`${lines.join('\n')}\n`] : [])).join('\n');
}
