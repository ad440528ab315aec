import type { Place } from '../model/place.ts';
import type { Finding, Report } from '../model/report.ts';
import type { Severity } from '../policy/rule-names.ts';
import { clip, plain, plainLine } from './plain.ts';
import { messageWithFix, scope, showPlace, unseen, verdict, withStatus } from './wording.ts';

/** Its texts are safe to print. */
export interface Annotation {
  level: Severity;
  message: string;
  properties: { title: string; file?: string; startLine?: number; startColumn?: number };
}

/** The runner cuts a message here. */
const MESSAGE_LENGTH = 4096;

export const annotation = (level: Severity, message: string, title = 'imagegate', place?: Place): Annotation => ({
  level,
  message: clip(plain(message), MESSAGE_LENGTH),
  properties: {
    title,
    ...(place && { file: plainLine(place.file), startLine: place.line, startColumn: place.column }),
  },
});

/** Reviewers see only annotations on changed lines, so a finding is shown on the change that brought it. */
export const annotatedPlace = (finding: Finding): Place => finding.cause ?? finding;

export function annotationOf(finding: Finding, place = annotatedPlace(finding)): Annotation {
  const lines = [
    messageWithFix(finding),
    ...(finding.cause ? [`This change brings the finding at ${showPlace(finding)}.`] : []),
    ...finding.related.map((related) => `See ${showPlace(related)}: ${related.message}`),
  ];
  return annotation(finding.severity, lines.join('\n'), `imagegate: ${finding.rule}`, place);
}

function commandOf({ level, message, properties: { title, file, startLine, startColumn } }: Annotation): string {
  const properties = Object.entries({ title, file, line: startLine, col: startColumn }).map(
    ([key, value]) => `${key}=${String(value).replace(/[%:,]/g, encodeURIComponent)}`,
  );
  return `::${level} ${properties.join(',')}::${message.replace(/[%\n]/g, encodeURIComponent)}`;
}

/** Every new finding as a workflow command, worst first. Those past GitHub's limits stay in the log. */
export function formatAnnotations(report: Report): string {
  const commands = withStatus(report, 'new').map((finding) => commandOf(annotationOf(finding)));
  const closing = [...report.notes, ...unseen(report), scope(report), `imagegate ${verdict(report)}`];
  return `${[...commands, ...closing.map(plainLine)].join('\n')}\n`;
}
