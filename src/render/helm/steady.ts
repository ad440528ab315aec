import type { Scanned } from '../../model/render.ts';
import { unlessBroken } from '../../system/broken.ts';
import { type Chart, scopesOf, templateNamed, textOf } from './chart.ts';
import { type Refusal, type Release, runRelease } from './release.ts';
import { editedCopyOf } from './stage.ts';
import { editActions, helpersIn } from './template-text.ts';

/** Takes a length, as the `rand` functions do. Backticks need no escape inside a quoted value. */
const repeated = (letter: string): string => `printf \`%.[2]*[1]s\` \`${letter.repeat(64)}\``;

/** The functions whose result changes from run to run, and what stands in for each. */
const CONSTANTS: Record<string, string> = {
  randAlphaNum: repeated('x'),
  randAlpha: repeated('x'),
  randAscii: repeated('x'),
  randBytes: repeated('x'),
  randNumeric: repeated('1'),
  randInt: 'min',
  shuffle: 'toString',
  uuidv4: '`00000000-0000-4000-8000-000000000000`',
  now: '(toDate `2006` `2000`)',
};

const CALL = new RegExp(String.raw`(?<![\w.$"-])(?:${Object.keys(CONSTANTS).join('|')})(?![\w"])`, 'g');
const NAME_LINE = /name(?:Override)?"?:.*/gi;

const pinned = (text: string): string =>
  text.search(CALL) < 0 ? text : editActions(text, (action) => action.replace(CALL, (call) => CONSTANTS[call]!));

const wordsIn = (text: string): string[] => text.match(/\$\w+|"[^"\s]+"/g) ?? [];

/** Whether a name in these templates calls such a function, be it through variables and helpers. */
function namesVary(texts: string[]): boolean {
  if (texts.every((text) => pinned(text) === text)) return false;
  const definitions = texts.flatMap((text) => [
    ...helpersIn(text),
    ...(text.match(/\$\w+ *:?=[^}]*\}\}/g) ?? []).map((assignment) => `{{${assignment}`),
  ]);
  const varying = new Set<string>();
  const varies = (text: string) => pinned(text) !== text || wordsIn(text).some((word) => varying.has(word));
  for (let known = -1; known < varying.size;) {
    known = varying.size;
    for (const text of definitions.filter(varies)) varying.add(wordsIn(text)[0] ?? '');
  }
  return texts.some((text) => text.match(NAME_LINE)?.some(varies));
}

const sharedTexts = (root: Chart): string[] =>
  scopesOf(root).flatMap(({ chart }) =>
    chart.files
      .filter((name) => /^(?:values\.yaml$|templates\/(?:.*\/)?_)/.test(name))
      .map((name) => textOf(chart, name)),
  );

function mayVary({ chart, layers }: Release, output: string): boolean {
  const used = output.split(/^# Source: /m).flatMap((document) => {
    const template = /image/i.test(document) && templateNamed(chart, document.slice(0, document.indexOf('\n')));
    return template ? [textOf(template.chart, template.name)] : [];
  });
  const values = layers.map(({ given }) => ('text' in given ? given.text : ''));
  return namesVary([...new Set([...used, ...sharedTexts(chart), ...values])]);
}

const namesOf = ({ name, images }: Scanned): string[] => [name, ...images.map(({ container }) => container)];

/** Names that differed stay apart, since Kustomize refuses two resources with one. */
function replacementsFor(real: string[], steady: string[]): Map<string, string> {
  const replacements = new Map<string, string>();
  const taken = new Set(real);
  for (const [index, name] of real.entries()) {
    const stem = steady[index] ?? name;
    if (stem === name || replacements.has(name)) continue;
    let free = stem;
    for (let count = 2; taken.has(free); count++) free = `${stem}-${count}`;
    taken.add(free);
    replacements.set(name, free);
  }
  return replacements;
}

/**
 * Helm's output, with names that are the same in every run. Those that hold random text or the time are taken from a
 * render in which that is constant. Two plain renders would not do: they can fall in the same second.
 */
export async function runSteadily(release: Release): Promise<string | Refusal> {
  const output = await runRelease(release);
  if (typeof output !== 'string' || !mayVary(release, output)) return output;
  const layers = release.layers.map((layer) =>
    'text' in layer.given ? { ...layer, given: { text: pinned(layer.given.text) } } : layer,
  );
  const constant = await runRelease({ ...release, layers, onDisk: await editedCopyOf(release.chart, pinned) });
  const [real = [], steady = []] = [output, constant].map((text) =>
    typeof text === 'string' ? unlessBroken(() => release.context.scan(text).flatMap(namesOf)) : undefined,
  );
  if (real.length !== steady.length) return output;
  const replacements = replacementsFor(real, steady);
  return output.replace(/(?<=name"?:[ \t]{0,9}["']?)[\w.-]+/gi, (name) => replacements.get(name) ?? name);
}
