import { templatesOf } from '../../probe/helm/literals.ts';
import { type Chart, textOf } from './chart.ts';

/** How many lines before the fault are compared, to tell lines that look alike apart. */
const CONTEXT = 30;

/** The text of each line around its actions. Actions that span lines keep their line breaks. */
function skeletonOf(template: string): string[][] {
  const [first = '', ...rest] = template.split('{{');
  const texts = rest.map((part) => {
    const end = part.includes('}}') ? part.indexOf('}}') + 2 : 0;
    return `\0${part.slice(0, end).replace(/[^\n]/g, '').replaceAll('\n', '\n\0')}${part.slice(end)}`;
  });
  return [first, ...texts]
    .join('')
    .split('\n')
    .map((line) => line.trim().split('\0'));
}

/** Whether a template's line could print the rendered one. A line of actions alone could print any, and says nothing. */
function prints(pieces: string[], rendered: string): boolean {
  const text = rendered.trim();
  if (pieces.length === 1) return text !== '' && text === pieces[0];
  let at = 0;
  const inOrder = pieces.every((piece) => (at = text.indexOf(piece.trim(), at)) >= 0);
  return inOrder && text.startsWith(pieces[0]!.trim()) && /[^\s"':-]/.test(pieces.join(''));
}

/** Of the lines that could print the last of `rendered`, the one that most of the lines before it lead up to. */
function lineFor(skeleton: string[][], rendered: string[]): number | undefined {
  const last = rendered.at(-1) ?? '';
  const score = (index: number) =>
    rendered.slice(-CONTEXT, -1).reduceRight(
      ({ at, sum }, line) => {
        const from = Math.max(at - CONTEXT, 0);
        const found = skeleton.slice(from, at).findLastIndex((pieces) => prints(pieces, line));
        return found < 0 ? { at, sum } : { at: from + found, sum: sum + 1 + 1 / (at - from - found) };
      },
      { at: index, sum: 0 },
    ).sum;
  const candidates = skeleton.flatMap((pieces, index) => (prints(pieces, last) ? [index] : [])).slice(0, CONTEXT);
  return candidates.map((index) => ({ index, sum: score(index) })).toSorted((a, b) => b.sum - a.sum)[0]?.index;
}

/** The line that printed the last of `rendered`: its own text, else the first action that prints after the text before it. */
export function printedBy(chart: Chart, name: string, rendered: string[]): { name: string; line: number } {
  const template = textOf(chart, name);
  const [skeleton, written] = [skeletonOf(template), template.split('\n')];
  const isPrinting = (line: string) => /\{\{-?\s*(?!\s|-|(?:if|else|end|with|range)\b|\/\*|\$\w+ *:?=)/.test(line);
  for (let length = rendered.length; length > 0; length--) {
    const index = lineFor(skeleton, rendered.slice(0, length));
    if (index === undefined) continue;
    const action =
      length === rendered.length
        ? -1
        : written.findIndex(
            (line, at) => at >= index && isPrinting(line) && (at > index || /indent|toYaml/.test(line)),
          );
    return { name, line: Math.max(action, index) + 1 };
  }
  // The whole resource comes from a helper.
  const helpers = templatesOf(chart).filter((other) => other.includes('/_'));
  const inHelpers = helpers.map((other) => ({
    name: other,
    line: (lineFor(skeletonOf(textOf(chart, other)), rendered) ?? -1) + 1,
  }));
  return inHelpers.find(({ line }) => line > 0) ?? { name, line: Math.max(written.findIndex(isPrinting), 0) + 1 };
}
