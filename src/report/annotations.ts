import type { Place } from '../model/place.ts';
import type { Finding, Report } from '../model/report.ts';
import type { Severity } from '../policy/rule-names.ts';
import { clip, plain, plainLine } from './plain.ts';
import { messageWithFix, scope, showPlace, unseen, verdict, withStatus } from './wording.ts';

/** The runner cuts a message here. */
const MESSAGE_LENGTH = 4096;

const encode = (text: string, special: RegExp): string => text.replace(special, encodeURIComponent);

/** One workflow command that makes an annotation, with its line break. */
export function annotation(level: Severity, message: string, title = 'imagegate', place?: Place): string {
  const where = place && { file: plainLine(place.file), line: place.line, col: place.column };
  const properties = Object.entries({ ...where, title }).map(
    ([key, value]) => `${key}=${encode(String(value), /[%:,]/g)}`,
  );
  return `::${level} ${properties.join(',')}::${encode(clip(plain(message), MESSAGE_LENGTH), /[%\n]/g)}\n`;
}

/** Reviewers see only annotations on changed lines, so a finding is shown on the change that brought it. */
export const annotatedPlace = (finding: Finding): Place => finding.cause ?? finding;

export function annotate(finding: Finding, place = annotatedPlace(finding)): string {
  const lines = [
    messageWithFix(finding),
    ...(finding.cause ? [`This change brings the finding at ${showPlace(finding)}.`] : []),
    ...finding.related.map((related) => `See ${showPlace(related)}: ${related.message}`),
  ];
  return annotation(finding.severity, lines.join('\n'), `imagegate: ${finding.rule}`, place);
}

/** Every new finding as a workflow command, worst first. Those past GitHub's limits stay in the log. */
export function formatAnnotations(report: Report): string {
  const closing = [...report.notes, ...unseen(report), scope(report), `imagegate ${verdict(report)}`];
  return [
    ...withStatus(report, 'new').map((finding) => annotate(finding)),
    ...closing.map((line) => `${plainLine(line)}\n`),
  ].join('');
}
