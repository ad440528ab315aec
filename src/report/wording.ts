import type { Place } from '../model/place.ts';
import { type ExceptionState, type Finding, gates, type Report } from '../model/report.ts';
import { SEVERITIES } from '../policy/rule-names.ts';
import { unique } from '../system/collections.ts';

export const counted = (count: number, noun: string): string => `${count} ${noun}${count === 1 ? '' : 's'}`;

export const showPlace = ({ file, line }: Place): string => `${file}:${line}`;

export const withStatus = (report: Report, status: Finding['status']): Finding[] =>
  report.findings.filter((finding) => finding.status === status);

/** The first few of a list, and how many follow. */
export function some(items: string[], most = 3, show = (item: string) => item): string {
  const shown = items.slice(0, most).map(show).join(', ');
  return items.length > most ? `${shown} and ${items.length - most} more` : shown;
}

export const affected = ({ resources, targets }: Finding, show?: (name: string) => string): string =>
  [resources, targets].flatMap((names) => (names.length > 0 ? [some(names, 3, show)] : [])).join(' in ');

/** Such as `2 new errors, 1 new warning`. */
export function tally(report: Report): string {
  const fresh = withStatus(report, 'new');
  const age = report.base === undefined ? '' : 'new ';
  const counts = SEVERITIES.flatMap((severity) => {
    const count = fresh.filter((finding) => finding.severity === severity).length;
    return count === 0 ? [] : [counted(count, age + severity)];
  });
  return counts.join(', ') || `no ${age}findings`;
}

export function verdict(report: Report): string {
  const excused = report.failOn === 'never' && report.findings.some((finding) => gates(finding, 'error'));
  return `${report.passed ? 'passed' : 'failed'}: ${tally(report)}${excused ? ' (fail-on is never)' : ''}`;
}

/** Whether there is a new error or warning, which a report can have and still pass. */
export const needsAttention = (report: Report): boolean => report.findings.some((finding) => gates(finding, 'warning'));

/** What was looked at, and what does not count. */
export function scope(report: Report): string {
  const { base, shard, targets, untouched } = report;
  const images = counted(unique(report.images.map(({ image }) => image)).length, 'image');
  const rendered = targets.filter((target) => target.rendered).length;
  const others = (['existing', 'waived'] as const).flatMap((status) => {
    const count = withStatus(report, status).length;
    return count === 0 ? [] : [counted(count, `${status} finding`)];
  });
  return [
    shard && `Shard ${shard.index} of ${shard.count}.`,
    `Checked ${images} in ${counted(rendered, 'target')}${base === undefined ? '' : ` against ${base.slice(0, 7)}`}.`,
    rendered < targets.length && `${counted(targets.length - rendered, 'target')} could not be rendered.`,
    untouched > 0 && `Skipped ${counted(untouched, 'untouched target')}.`,
    others.length > 0 && `Not counted: ${others.join(', ')}.`,
  ]
    .filter(Boolean)
    .join(' ');
}

/** What a pass does not vouch for. */
export function unseen(report: Report): string[] {
  const kinds = some(report.unseenKinds, 10);
  return [
    ...(report.unseenKinds.length > 0
      ? [`No image was found in these custom kinds, though their operators may pull some: ${kinds}.`]
      : []),
    ...(report.verified ? [] : ['Registries were not asked whether the images exist.']),
  ];
}

export function showExceptionState({ state, until }: ExceptionState): string {
  if (state === 'unused') return 'waives nothing';
  return `${state === 'expired' ? 'expired' : 'expires'} on ${until}`;
}

/** A finding's message and advice in one text, for formats that have a single field for it. */
export const messageWithFix = ({ message, fix }: Finding): string =>
  fix ? `${message}\nFix: ${fix.description}` : message;

/** A path of the repository as part of a URL, also inside a Markdown link. */
export const encodePath = (file: string): string =>
  file
    .split('/')
    .map((segment) => encodeURIComponent(segment.replace(/\p{Cs}/gu, '\ufffd')))
    .join('/')
    .replaceAll('(', '%28')
    .replaceAll(')', '%29');
