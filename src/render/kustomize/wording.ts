import { allInputs, type Layer } from './layer.ts';

const MAX_LENGTH = 2000;

const NOISE = [
  /^(# Warning: |\S+ \S+ well-defined vars).*\n/gm,
  /^error: /i,
  // Kustomize tries each path as a file and as a folder, and repeats the wrong try for every level that it descended.
  /accumulation err='accumulating resources from '[^']*': '[^']*' must resolve to a file': /g,
  /': must build at directory: '[^']*': file is not directory/g,
  /accumulating (resources|components): |accumulation err='|accumulateDirectory: /g,
  /recursed (accumulation of|merging from) path '[^']*': /g,
  /\n\[signal [^]*|(?<!\n)\n+goroutine \d[^]*/,
];

/** Where Kustomize quotes its input, which can be a Secret's. */
const QUOTATIONS: [RegExp, string][] = [
  [/ with config: `[^]*(\n|\\n)`:/, ':'],
  [/\[patch: [^]*/, 'an inline patch'],
  [/literal sources \[[^]*/, 'a literal is not of the form key=value'],
  [/line \[[\d ]*\] has invalid utf8[^]*/, 'a line is not UTF-8; save the file as UTF-8'],
  [/\\?"[^"]*" is not a valid key name[^]*/, 'a line does not start with a valid key'],
  [/( for value |: node contents:| in object )[^]*/, ''],
];

const HINTS: [RegExp, string][] = [
  [/^panic: .*nil pointer/, 'It crashes like this when the name of an `images` entry is no valid regular expression.'],
  [
    /security; file /,
    'If you build without the load restrictor, declare the target in the policy with `unrestricted: true`.',
  ],
];

function withRepositoryNames(text: string, scratch: string, root: Layer): string {
  let named = text;
  for (const { staged, name } of allInputs(root)) {
    const generated = /\.imagegate-[^/]*$/.exec(staged)?.[0];
    if (generated) named = named.replaceAll(`./${generated}`, () => name);
  }
  const [start = '', ...paths] = named.replaceAll("'./", "'").split(`${scratch}/`);
  return start + paths.map((path) => path.replace(/^tree[\da-f-]*(\/?)/, (_, slash) => (slash ? '' : '.'))).join('');
}

/** Kustomize's own words, without its detours, its scratch paths and the content that it quotes. */
export function wording(stderr: string, scratch: string, root: Layer): string {
  const direct = NOISE.reduce((text, noise) => text.replace(noise, ''), stderr);
  const discreet = QUOTATIONS.reduce((text, [quotation, substitute]) => text.replace(quotation, substitute), direct);
  const message = withRepositoryNames(discreet, scratch, root).slice(0, MAX_LENGTH).trim();
  const hint = HINTS.find(([symptom]) => symptom.test(message))?.[1];
  return `Kustomize: ${message}${hint ? `. ${hint}` : ''}`;
}
