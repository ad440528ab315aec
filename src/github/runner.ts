import { error, notice, summary, warning } from '@actions/core';
import { type Annotation, annotation } from '../report/annotations.ts';
import { messageOf } from '../system/errors.ts';

const LEVELS = { error, warning, notice };

export const emit = ({ level, message, properties }: Annotation): void => LEVELS[level](message, properties);

/** Does something that only presents the verdict, so that its failure must not change it. */
export async function attempt(what: string, task: () => Promise<unknown>): Promise<void> {
  try {
    await task();
  } catch (failure) {
    emit(annotation('warning', `Could not ${what}. ${messageOf(failure)}`));
  }
}

export const writeSummary = (markdown: string): Promise<void> =>
  attempt('write the job summary', () => summary.addRaw(markdown).write());
