import { clip, plain, plainLine } from '../plain.ts';

const NAME_LENGTH = 400;
const PROSE_LENGTH = 1500;
const BLOCK_LENGTH = 3000;
/** A run without spaces, but for those between backticks. One of letters alone is passed over. */
const WORD = /(?<!\S)(?![A-Za-z]+(?: |$))(?:`[^`]+`|\S)+/g;
/** A word that neither Markdown nor GitHub gives a meaning. `GH-1` would link to an issue. */
const INERT = /^(?!.*[gG][hH]-\d)[\p{L}\p{N}][\p{L}\p{N}'-]*$/u;
const PUNCTUATED = /^([("']{0,3})([^]+?)([)"',.;:?]{0,3})$/;

/** More backticks than any run in the text. */
const ticksAround = (text: string, least: number): string =>
  '`'.repeat((text.match(/`+/g) ?? []).reduce((most, run) => Math.max(most, run.length + 1), least));

/** Inline code: the one place where GitHub makes no link, mention or markup. */
export function code(untrusted: string): string {
  const text = plainLine(clip(untrusted, NAME_LENGTH)) || '""';
  const ticks = ticksAround(text, 1);
  return ticks.length > 1 ? `${ticks} ${text} ${ticks}` : `\`${text}\``;
}

export function fenced(text: string, language: string): string {
  const ticks = ticksAround(text, 3);
  return `${ticks}${language}\n${text}\n${ticks}`;
}

export const codeBlock = (untrusted: string, language = 'text'): string =>
  fenced(plain(clip(untrusted, BLOCK_LENGTH)), language);

/** Untrusted sentences on one line. All but ordinary words become code, which also sets names and keys apart. */
export const prose = (untrusted: string): string =>
  clip(untrusted, PROSE_LENGTH)
    .replace(/\s+/g, ' ')
    .trim()
    .replace(WORD, (word) => {
      const [, opening = '', core = word, closing = ''] = PUNCTUATED.exec(word) ?? [];
      if (INERT.test(core) && plain(core) === core) return word;
      const name = code(/^`[^`]+`$/.test(core) ? core.slice(1, -1) : core);
      const quoted = opening.endsWith('"') && closing.startsWith('"');
      return quoted ? opening.slice(0, -1) + name + closing.slice(1) : opening + name + closing;
    });

/** A first line as prose, and the rest, such as a tool's own message, as it was printed. */
export function paragraphs(untrusted: string): string {
  const [first = '', ...rest] = untrusted.trim().split('\n');
  return rest.length === 0 ? prose(first) : `${prose(first)}\n\n${codeBlock(rest.join('\n'))}`;
}

/** Parsers disagree on a backslash before an escaped bar, so a space parts the two. */
export const row = (cells: string[]): string =>
  `| ${cells.map((cell) => cell.replaceAll('\\|', '\\ |').replaceAll('|', '\\|')).join(' | ')} |\n`;

export const tableHead = (titles: string[]): string => row(titles) + row(titles.map(() => '---'));
