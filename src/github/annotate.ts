import type { Place } from '../model/place.ts';
import type { Finding, Report } from '../model/report.ts';
import { SEVERITIES } from '../policy/rule-names.ts';
import { annotatedPlace, annotation, annotationOf } from '../report/annotations.ts';
import { counted, withStatus } from '../report/wording.ts';
import type { HeadLines } from './lines.ts';
import { attempt, emit } from './runner.ts';

/** GitHub shows this many annotations of each level for a step, and drops the rest. */
const LIMIT = 10;

async function placesOnHead(findings: Finding[], onHead: HeadLines): Promise<Map<Finding, Place>> {
  const places = new Map<Finding, Place>();
  await attempt("find the lines of the pull request's head, so an annotation may be a few lines off", async () => {
    const place = async (finding: Finding) => {
      const { file, line, column } = annotatedPlace(finding);
      places.set(finding, { file, line: (await onHead(file, line)).line, column });
    };
    await Promise.all(findings.map(place));
  });
  return places;
}

/** Annotates the worst of the new findings. Where they do not all fit, the last annotation of their level says so. */
export async function annotateFindings(report: Report, onHead?: HeadLines): Promise<void> {
  const levels = SEVERITIES.map((level) => {
    const all = withStatus(report, 'new').filter(({ severity }) => severity === level);
    const shown = all.length > LIMIT ? all.slice(0, LIMIT - 1) : all;
    return { level, shown, more: all.length - shown.length };
  });
  const findings = levels.flatMap(({ shown }) => shown);
  const places = onHead && (await placesOnHead(findings, onHead));
  for (const { level, shown, more } of levels) {
    for (const finding of shown) emit(annotationOf(finding, places?.get(finding)));
    if (more > 0) emit(annotation(level, `The job summary lists ${counted(more, `more ${level}`)}.`));
  }
}
