export interface Range {
  start: number;
  end: number;
}

const SEPARATOR = /^\uFEFF?---(?=\s|$)(?:\r?\n\uFEFF)?/my;
const CONTENT = /^[ \t\uFEFF]*[^\s#%]/m;

/** Splits as kubectl does, before parsing: at `---` lines, and between JSON objects that follow each other. */
export function splitDocuments(text: string): Range[] {
  const ranges: Range[] = [];
  let start = 0;
  for (let dashes = text.indexOf('---'); dashes !== -1; dashes = text.indexOf('---', dashes + 3)) {
    const index = text[dashes - 1] === '\uFEFF' ? dashes - 1 : dashes;
    SEPARATOR.lastIndex = index;
    if (!SEPARATOR.test(text)) continue;
    if (start > 0 || CONTENT.test(text.slice(0, index))) ranges.push({ start, end: index });
    start = SEPARATOR.lastIndex;
  }
  if (start === 0 && /^\s*\{\s*"/.test(text)) return splitJson(text);
  ranges.push({ start, end: text.length });
  return ranges;
}

function splitJson(text: string): Range[] {
  const ranges: Range[] = [];
  let [start, depth, inString] = [0, 0, false];
  for (const { index, 0: token } of text.matchAll(/\\.|["{}]/g)) {
    if (token === '"') inString = !inString;
    if (inString) continue;
    if (token === '}') depth--;
    if (token === '{' && depth++ === 0 && text.slice(start, index).trimEnd().endsWith('}')) {
      ranges.push({ start, end: index });
      start = index;
    }
  }
  return [...ranges, { start, end: text.length }];
}
