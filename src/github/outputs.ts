import fs from 'node:fs';
import path from 'node:path';
import { setOutput } from '@actions/core';
import type { Report } from '../model/report.ts';
import { annotation } from '../report/annotations.ts';
import type { SourceLine } from '../report/fix-lines.ts';
import { formatReport } from '../report/formats.ts';
import { withStatus } from '../report/wording.ts';
import { writeAtomically } from '../system/atomic.ts';
import { compareText, unique } from '../system/collections.ts';
import { messageOf, NoVerdict } from '../system/errors.ts';
import type { Inputs } from './inputs.ts';
import { emit } from './runner.ts';

/** A job's outputs may hold 1 MB, which GitHub counts in UTF-16. */
const LIST_LENGTH = 200_000;

function setList(name: string, images: string[]): void {
  const json = JSON.stringify(unique(images).toSorted(compareText));
  if (json.length <= LIST_LENGTH) setOutput(name, json);
  else emit(annotation('warning', `The output ${name} is too large and is not set. Read the images from report-file.`));
}

export function setOutputs(report: Report): void {
  const fresh = withStatus(report, 'new');
  setOutput('passed', String(report.passed));
  setOutput('errors', String(fresh.filter(({ severity }) => severity === 'error').length));
  setOutput('warnings', String(fresh.filter(({ severity }) => severity === 'warning').length));
  setOutput('base', report.base ?? '');
  setList(
    'images',
    report.images.map(({ image }) => image),
  );
  setList(
    'new-images',
    report.imageChanges.flatMap(({ to }) => to ?? []),
  );
}

function writeWhole(file: string, text: string): void {
  try {
    fs.mkdirSync(path.dirname(file), { recursive: true });
    writeAtomically(file, text);
  } catch (error) {
    throw new NoVerdict(`The report cannot be written to ${file}: ${messageOf(error)}`);
  }
}

export async function writeReports(report: Report, inputs: Inputs, sourceLine: SourceLine): Promise<void> {
  const files = [
    { output: 'report-file', name: inputs.reportFile, format: 'json' },
    { output: 'sarif-file', name: inputs.sarifFile, format: 'sarif' },
  ] as const;
  for (const { output, name, format } of files) {
    if (name === undefined) continue;
    const file = path.resolve(inputs.check.cwd, name);
    writeWhole(file, await formatReport(report, format, { color: false, sourceLine }));
    setOutput(output, file);
  }
}
