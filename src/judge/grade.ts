import type { Detail, Problem } from '../model/record.ts';
import { covers, isExpired } from '../policy/exceptions.ts';
import { listsFor, type Policy } from '../policy/policy.ts';
import { RULES, SEVERITIES, type Severity } from '../policy/rule-names.ts';
import type { Exception } from '../policy/schema.ts';
import { once, remember } from '../system/collections.ts';
import { inTurn } from '../targets/side.ts';

/** A problem as one policy rates it. */
export interface Graded extends Problem {
  severity: Severity;
  exception?: Exception;
}

/** Lower is worse. */
export const rankOf = (severity: Severity): number => SEVERITIES.indexOf(severity);

function severityOf({ rule, target, atMost }: Problem, policy: Policy): Severity | 'off' {
  const lenient = rule === 'unresolved-image' && !listsFor(policy, target.variant).allow;
  const severity = policy.rules[rule] ?? (lenient ? 'warning' : RULES[rule].severity);
  return severity !== 'off' && atMost && rankOf(atMost) > rankOf(severity) ? atMost : severity;
}

async function exceptionFor(problem: Problem, policy: Policy): Promise<Exception | undefined> {
  for (const exception of policy.exceptions) {
    if (isExpired(exception) || !covers({ ...exception, path: undefined }, { ...problem, paths: [] })) continue;
    // Placing a problem can cost a render.
    const paths = exception.path === undefined ? [] : [(await problem.detail()).spot.file, problem.target.dir];
    if (covers(exception, { ...problem, paths })) return exception;
  }
  return undefined;
}

export async function grade(problems: Problem[], policy: Policy): Promise<Graded[]> {
  const graded = problems.flatMap((problem): Graded[] => {
    const severity = severityOf(problem, policy);
    return severity === 'off'
      ? []
      : [{ ...problem, severity, detail: once((): Promise<Detail> => inTurn(problem.detail)) }];
  });
  if (policy.exceptions.length === 0) return graded;
  return Promise.all(graded.map(async (problem) => ({ ...problem, exception: await exceptionFor(problem, policy) })));
}

const strictness = ({ severity, exception }: Graded) => (exception ? 0 : SEVERITIES.length) - rankOf(severity);

/** Each problem once, as the strictest of several policies rates it. */
export function strictest(byPolicy: Graded[][]): Graded[] {
  if (byPolicy.length === 1) return byPolicy[0]!;
  const worst = new Map<string, Graded>();
  for (const graded of byPolicy) {
    const counts = new Map<string, { seen: number }>();
    for (const problem of graded) {
      const { rule, image, target, resource, container, subject } = problem;
      const id = JSON.stringify([rule, image, target.key, resource, container, subject]);
      const key = `${id} ${remember(counts, id, () => ({ seen: 0 })).seen++}`;
      const known = worst.get(key);
      if (!known || strictness(problem) > strictness(known)) worst.set(key, problem);
    }
  }
  return [...worst.values()];
}
