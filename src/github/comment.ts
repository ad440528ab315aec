import type { Report } from '../model/report.ts';
import type { View } from '../report/markdown/findings.ts';
import { headline, imageChanges, newFindings, notes, notSeen } from '../report/markdown/markdown.ts';
import { page } from '../report/markdown/sections.ts';
import { withStatus } from '../report/wording.ts';
import { type Api, BODY_BYTES } from './api.ts';
import type { Event, PullRequest } from './event.ts';

/** Without `create`, only an earlier comment is brought up to date. */
export async function keepComment(api: Api, pull: PullRequest, markdown: string, create: boolean): Promise<void> {
  const marker = api.marker('comment');
  const body = `${marker}\n${markdown}`;
  const thread = { ...api.repo, issue_number: pull.number };
  const own = await api.findOwn(
    api.paginate.iterator(api.rest.issues.listComments, { ...thread, per_page: 100 }),
    marker,
  );
  if (own) await api.rest.issues.updateComment({ ...api.repo, comment_id: own.id, body });
  else if (create) await api.rest.issues.createComment({ ...thread, body });
}

export const summaryLink = ({ runUrl }: Event): string => (runUrl ? `[job summary](${runUrl})` : 'job summary');

/** The comment holds what the pull request changes. One that has nothing to do with images gets none. */
export function commentOn(api: Api, event: Event, pull: PullRequest, report: Report, view: View): Promise<void> {
  const sections = [notes(report), ...newFindings(report, view), imageChanges(report), notSeen(report)];
  const text = page(headline(report), sections, { bytes: BODY_BYTES, rest: `See the ${summaryLink(event)}.` });
  const footer = `<sub>For commit ${pull.head.slice(0, 7)}. The ${summaryLink(event)} has the whole report.</sub>`;
  const worthSaying = withStatus(report, 'new').length + report.imageChanges.length > 0;
  return keepComment(api, pull, `${text}\n${footer}\n`, worthSaying);
}
