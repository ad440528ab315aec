import type { Report } from '../model/report.ts';
import type { SourceLine } from './fix-lines.ts';
import { plainJson } from './plain.ts';

export const FORMATS = ['text', 'json', 'sarif', 'markdown', 'github'] as const;
export type Format = (typeof FORMATS)[number];

export interface FormatOptions {
  color: boolean;
  sourceLine: SourceLine;
}

/** The whole report, ending in a line break. */
export async function formatReport(report: Report, format: Format, options: FormatOptions): Promise<string> {
  switch (format) {
    case 'text':
      return (await import('./text.ts')).formatText(report, options);
    case 'json':
      return plainJson(report);
    case 'sarif':
      return (await import('./sarif.ts')).formatSarif(report);
    case 'markdown':
      return (await import('./markdown/markdown.ts')).formatMarkdown(report, options);
    case 'github':
      return (await import('./annotations.ts')).formatAnnotations(report);
  }
}
