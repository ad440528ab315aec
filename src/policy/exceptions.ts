import type { ExceptionState } from '../model/report.ts';
import { placeOf } from '../model/place.ts';
import { matchesPath, matchesPrefix } from './match.ts';
import type { Policy } from './policy.ts';
import type { RuleName } from './rule-names.ts';
import type { Exception } from './schema.ts';

const DAY = 24 * 60 * 60 * 1000;
const SOON_DAYS = 30;

const dateIn = (days: number) => new Date(Date.now() + days * DAY).toISOString().slice(0, 10);

/** An exception holds to the end of its `until` day, in UTC. */
export const isExpired = ({ until }: Exception): boolean => until !== undefined && until < dateIn(0);

export const covers = (
  { image, rule, path }: Exception,
  finding: { rule: RuleName; image?: string; paths: string[] },
): boolean =>
  (rule === undefined || rule === finding.rule) &&
  (image === undefined || (finding.image !== undefined && matchesPrefix(finding.image, image))) &&
  (path === undefined || finding.paths.some((candidate) => matchesPath(candidate, path)));

/** Every exception, with the state that it has if nothing uses it. */
export function exceptionStates(policy: Policy): Promise<ExceptionState[]> {
  return Promise.all(
    policy.exceptions.map(async (exception, index) => {
      const { image, rule, path, reason, until } = exception;
      const soon = until !== undefined && until <= dateIn(SOON_DAYS);
      return {
        ...placeOf(await policy.locate(['exceptions', index])),
        state: isExpired(exception) ? 'expired' : soon ? 'expiring' : 'unused',
        covers: [rule, image, path].filter(Boolean).join(' '),
        reason,
        until,
      };
    }),
  );
}
