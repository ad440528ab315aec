import type { Finding, LineChange, Report } from '../model/report.ts';
import { newLines } from '../report/fix-lines.ts';
import { fenced, prose } from '../report/markdown/syntax.ts';
import { withStatus } from '../report/wording.ts';
import { uniqueBy } from '../system/collections.ts';
import { type Api, BODY_BYTES } from './api.ts';
import type { Clone } from './clone.ts';
import type { PullRequest } from './event.ts';
import { differ, type HeadLines, type Hunk } from './lines.ts';

/** More would bury the review. */
const MOST = 10;
/** The unchanged lines that GitHub shows, and lets a comment sit on, around each change. */
const CONTEXT = 3;

interface Diff {
  clone: Clone;
  base: string;
  onHead: HeadLines;
}

/** The head's lines for a change, if they lie in one hunk of the diff and the merge left them as they are. */
async function linesInDiff({ file, startLine, endLine }: LineChange, hunks: Hunk[], onHead: HeadLines) {
  if (!hunks.some(({ to }) => to.start <= startLine && endLine < to.end)) return undefined;
  const start = (await onHead(file, startLine)).line;
  for (let offset = 0; startLine + offset <= endLine; offset++) {
    const { line, same } = await onHead(file, startLine + offset);
    if (!same || line !== start + offset) return undefined;
  }
  const last = { line: start + endLine - startLine, side: 'RIGHT' };
  return startLine === endLine ? last : { start_line: start, start_side: 'RIGHT', ...last };
}

/** A fix that needs several files is not offered, because a click would apply only a part of it. */
function proposal({ rule, message, fix }: Finding): { change: LineChange; text: string }[] {
  const [change, ...others] = fix?.changes ?? [];
  if (!fix || !change || others.length > 0) return [];
  const suggestion = fenced(newLines(change).join('\n'), 'suggestion');
  const text = `**${rule}:** ${prose(message)}\n\n${prose(fix.description)}\n\n${suggestion}\n`;
  return Buffer.byteLength(text) < BODY_BYTES ? [{ change, text }] : [];
}

/** Offers the fixes that lie in the diff, in one review. A suggestion that is still there is not made again. */
export async function suggestFixes(api: Api, pull: PullRequest, report: Report, diff: Diff): Promise<void> {
  const proposals = uniqueBy(withStatus(report, 'new').flatMap(proposal), ({ change }) => JSON.stringify(change));
  const hunksIn = differ(diff.clone, diff.base, () => 'HEAD', CONTEXT);
  const wanted = [];
  for (const { change, text } of proposals) {
    const lines = await linesInDiff(change, await hunksIn(change.file), diff.onHead);
    const marker = api.marker('suggestion', change.text);
    if (lines) wanted.push({ marker, comment: { path: change.file, ...lines, body: `${marker}\n${text}` } });
    if (wanted.length === MOST) break;
  }
  if (wanted.length === 0) return;

  const review = { ...api.repo, pull_number: pull.number };
  const earlier = await api.paginate(api.rest.pulls.listReviewComments, { ...review, per_page: 100 });
  const comments = [];
  for (const { marker, comment } of wanted) {
    const there = earlier.filter(({ path, line }) => path === comment.path && line === comment.line);
    const own = await Promise.all(there.map((post) => api.isOwn(post, marker)));
    if (!own.includes(true)) comments.push(comment);
  }
  if (comments.length === 0) return;
  const body = 'imagegate suggests these fixes.';
  await api.rest.pulls.createReview({ ...review, commit_id: pull.head, event: 'COMMENT', body, comments });
}
