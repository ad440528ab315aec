/** Control characters, and those that take no room or reorder the text around them. */
const HIDDEN = /(?![\n\t])[\p{Cc}\p{Cf}\p{Cs}\p{Zl}\p{Zp}\p{Default_Ignorable_Code_Point}]/gu;
/** GitHub obeys `##[`, and Azure Pipelines `##vso[`, anywhere in a line. */
const LOG_COMMAND = /##(?=(?:vso)?\[)/gi;
/** GitHub obeys `::` after any indentation. */
const LINE_COMMAND = /^([^\S\n]*):(?=:)/gm;

const escaped = (text: string): string =>
  text.replace(/[^]/g, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`);

/** Makes untrusted text safe for a terminal or a CI log. Line breaks and tabs stay. */
export function plain(text: string): string {
  if (!/[^\n -~]|##|::/.test(text)) return text;
  return text
    .replaceAll('\r\n', '\n')
    .replace(HIDDEN, escaped)
    .replace(LOG_COMMAND, '## ')
    .replace(LINE_COMMAND, '$1: ');
}

/** The same for a name or a path, which must not start a line of its own. */
export const plainLine = (text: string): string => plain(text.replaceAll('\r', '\\r').replaceAll('\n', '\\n'));

/** JSON that is as safe to print, and still parses to the same data. */
export const plainJson = (data: unknown): string =>
  `${JSON.stringify(data, undefined, 2)
    .replace(/[^\n -~]/gu, (char) => char.replace(HIDDEN, escaped))
    .replace(LOG_COMMAND, escaped)}\n`;

export const clip = (text: string, length: number): string =>
  text.length <= length ? text : `${text.slice(0, length - 1).replace(/[\ud800-\udbff]$/, '')}…`;
