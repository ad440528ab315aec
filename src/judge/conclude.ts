import { type FailOn, type Finding, gates, type Report } from '../model/report.ts';
import { showResource } from '../model/resource.ts';
import { compareText, groupBy, remember, unique } from '../system/collections.ts';
import { NoVerdict } from '../system/errors.ts';
import { hashOf } from '../system/hash.ts';
import { rankOf } from './grade.ts';
import { imageChanges } from './image-changes.ts';
import type { Draft, Judgement } from './judgement.ts';
import { existingAmong } from './pair.ts';

const STATUSES: Finding['status'][] = ['new', 'existing', 'waived'];

type Compared = Draft & Pick<Finding, 'status'>;
type Ordered = Pick<Finding, 'status' | 'severity' | 'file' | 'line' | 'column' | 'rule' | 'target'>;

const worstFirst = (a: Ordered, b: Ordered) =>
  STATUSES.indexOf(a.status) - STATUSES.indexOf(b.status) ||
  rankOf(a.severity) - rankOf(b.severity) ||
  compareText(a.file, b.file) ||
  a.line - b.line ||
  a.column - b.column ||
  compareText(a.rule, b.rule) ||
  compareText(a.target, b.target);

const lineOf = ({ rule, image, subject, file, line, message }: Draft) =>
  JSON.stringify([
    rule,
    image,
    file,
    line,
    rule === 'render-failed' ? message.replace(/^.*?not checked\./, '') : subject,
  ]);

/** One finding for one fault on one line, however many targets and workloads have it. */
function collapse(compared: Compared[]): Finding[] {
  const counts = new Map<string, { seen: number }>();
  return [...groupBy(compared.toSorted(worstFirst), lineOf).values()].map((group) => {
    const {
      rule,
      severity,
      status,
      message,
      image,
      subject,
      file,
      line,
      column,
      target,
      related,
      fix,
      cause,
      waivedBecause,
    } = group[0];
    const alike = group.filter((other) => other.status === status);
    const resources = unique(alike.flatMap(({ resource }) => (resource ? showResource(resource) : [])));
    const id = JSON.stringify([rule, image, subject, file]);
    return {
      rule,
      severity,
      status,
      message,
      image,
      file,
      line,
      column,
      target,
      targets: unique(alike.map((other) => other.target)),
      resources,
      related,
      fix,
      cause: status === 'new' ? cause : undefined,
      waivedBecause,
      fingerprint: hashOf([id, remember(counts, id, () => ({ seen: 0 })).seen++]).slice(0, 32),
    };
  });
}

/** Pure, so that joined shards give the verdict of a whole run. */
export function conclude(judgement: Judgement, failOn: FailOn): Report {
  const { base, before, strays, untouched, exceptions, verified } = judgement;
  const head = judgement.head.toSorted(
    (a, b) => compareText(a.target.name, b.target.name) || compareText(a.key, b.key),
  );
  const oldImages = before.toSorted((a, b) => compareText(a.key, b.key)).flatMap(({ images }) => images);
  const oldNames = new Set(oldImages.map(({ image }) => image));
  // A shard verifies an image that moved to it from another shard's target.
  const isOldImage = ({ rule, image }: Draft) =>
    (rule === 'missing-image' || rule === 'unverified-image') && oldNames.has(image!);
  const drafts = [...head.flatMap((target) => target.drafts), ...strays].filter((draft) => !isOldImage(draft));
  const existing = existingAmong(
    drafts,
    before.flatMap(({ findings }) => findings),
  );
  const statusOf = (draft: Draft) =>
    draft.waivedBecause !== undefined ? 'waived' : existing.has(draft) ? 'existing' : 'new';
  const findings = collapse(drafts.map((draft) => ({ ...draft, status: statusOf(draft) })));
  const images = head.flatMap((target) => target.images);
  return {
    version: 1,
    passed: !findings.some((finding) => gates(finding, failOn)),
    failOn,
    base,
    findings,
    images,
    targets: head.map(({ target }) => target),
    untouched,
    imageChanges: base === undefined ? [] : imageChanges(oldImages, images),
    exceptions,
    unseenKinds: unique(head.flatMap((target) => target.unseenKinds)).toSorted(compareText),
    verified,
    notes: unique(judgement.notes).toSorted(compareText),
  };
}

/** A full check that looked at nothing must not pass. */
export function requireTargets(report: Report, piped = false): Report {
  if (report.base !== undefined || report.targets.length > 0) return report;
  if (piped) throw new NoVerdict('There is nothing to check: standard input holds no Kubernetes object.');
  throw new NoVerdict(
    'There is nothing to check: no manifest, kustomization or chart was found. ' +
      'Check the paths and the policy\'s "exclude", or name what is deployed under "targets".',
  );
}
