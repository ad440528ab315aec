import type { Report } from '../model/report.ts';
import { plain } from '../report/plain.ts';

const QUIET_MS = 1500;
const CLEAR_LINE = '\r\u001B[K';

export const print = (text: string): void => void process.stdout.write(text);

/** For all that is no report. The text may hold a pull request's. */
export const tell = (text: string): void => void process.stderr.write(`${plain(text)}\n`);

export function usesColor(): boolean {
  const { NO_COLOR, FORCE_COLOR, TERM } = process.env;
  return FORCE_COLOR ? FORCE_COLOR !== '0' : !NO_COLOR && TERM !== 'dumb' && Boolean(process.stdout.isTTY);
}

/** Says how far a run is once it has taken a while: in place on a terminal, else a line now and then. */
export function progress(): (done: number, total: number) => void {
  let next = performance.now() + QUIET_MS;
  let shown = false;
  return (done, total) => {
    if (done === total && shown) process.stderr.write(CLEAR_LINE);
    if (done === total || performance.now() < next) return;
    const line = `Rendered ${done} of ${total} targets`;
    shown = Boolean(process.stderr.isTTY);
    process.stderr.write(shown ? CLEAR_LINE + line : `${line}\n`);
    next = performance.now() + (shown ? 100 : 10_000);
  };
}

/** Names the targets whose images are missing from a command's answer. Gives the exit code. */
export function tellFailures({ findings }: Report): number {
  const failures = findings.filter(({ rule, status }) => rule === 'render-failed' && status !== 'waived');
  for (const { file, line, message } of failures) tell(`${file}:${line}: ${message}`);
  return failures.some(({ severity }) => severity === 'error') ? 1 : 0;
}
