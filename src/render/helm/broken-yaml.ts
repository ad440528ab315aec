import type { Path } from '../../model/place.ts';
import { roleOf } from '../../probe/helm/roles.ts';
import { isBlank, parentKey, type Setting, valuesOf } from '../../probe/helm/values.ts';
import { overlayOf } from '../../probe/helm/trial.ts';
import { parseDocuments, YamlError } from '../../yaml/parse.ts';
import { templateNamed } from './chart.ts';
import { dataLayer } from './layers.ts';
import { printedBy } from './printed-by.ts';
import { debugOutputOf, isSecret, keyOf, type Release, scanRelease } from './release.ts';

/** Where output that is no YAML came from. It holds none of that output, which can be a Secret's. */
export interface Breach {
  /** A template of the chart that Helm names. */
  name: string;
  line: number;
  /** The value that the line cannot take. */
  value?: Path;
}

/** Each costs a render. */
const MOST_SUSPECTS = 4;

/** What a template printed, up to the line at which it stops being YAML. */
function linesToFault(output: string, source: string): string[] {
  const printed = output.split(/^---\n# Source: /m).find((part) => part.startsWith(`${source}\n`)) ?? '';
  const text = printed.slice(source.length + 1);
  try {
    parseDocuments(text);
    return [];
  } catch (error) {
    if (!(error instanceof YamlError)) throw error;
    const lines = text.split('\n').slice(0, error.line);
    // A block's first line may have any indentation, so one that is off by a space is refused only at the next.
    const before = lines.slice(0, -1).findLastIndex((line) => line.trim() !== '');
    const isOff = (index: number) => (lines[index] ?? '').search(/\S/) % 2 === 1;
    return isOff(before) && !isOff(lines.length - 1) ? lines.slice(0, before + 1) : lines;
  }
}

/** The values that could have broken these lines: the user's first, and then those whose neighbours show there. */
function suspectsIn(release: Release, lines: string[]): Setting[] {
  const { layers, winners } = valuesOf(release);
  const text = lines.join('\n');
  const shows = ({ value }: Setting) =>
    typeof value === 'string' && /\S/.test(value) && text.includes(value.trim().split('\n', 1)[0]!);
  const blocks = new Set(winners.filter(shows).map(({ path }) => parentKey(path)));
  const gaps = [/: .*:(?:\s|$)/m.test(text) && 'tag', ...(/: +@/.test(text) ? ['repository', 'image'] : [])];
  const isSuspect = (setting: Setting) =>
    isBlank(setting.value)
      ? gaps.includes(roleOf(setting.path) ?? '')
      : /^[^\w./]|:(?:\s|$)|["'\\\n]/.test(String(setting.value)) && shows(setting);
  const rank = ({ layer, path }: Setting) => layers.indexOf(layer) + (blocks.has(parentKey(path)) ? layers.length : 0);
  return winners.filter(isSuspect).toSorted((a, b) => rank(b) - rank(a));
}

/** The value at fault is the one whose change to plain text makes the error go. */
async function valueAtFault(release: Release, message: string, lines: string[]): Promise<Path | undefined> {
  const { merged } = valuesOf(release);
  for (const { path, value } of suspectsIn(release, lines).slice(0, MOST_SUSPECTS)) {
    const plain = dataLayer(overlayOf([{ path, value: '1.0.0' }], merged));
    const result = await scanRelease({ ...release, layers: [...release.layers, plain], skipSchema: true });
    // The next fault may show now. But with fewer lines before it, the same one moves.
    const gist = (text: string) => (String(value).includes('\n') ? text.replace(/line \d+/, '') : text);
    if (!('refused' in result) || (gist(result.refused) !== gist(message) && result.refused.startsWith('YAML')))
      return path;
  }
  return undefined;
}

/** Helm counts the lines of its output. `--debug` prints that output, which leads back to a template's line or a value. */
export async function breachOf(release: Release, message: string): Promise<Breach | undefined> {
  const [, source = ''] = /^YAML parse error on (.+?): /.exec(message) ?? [];
  const template = templateNamed(release.chart, source);
  if (!template) return undefined;
  const find = async () => {
    const lines = linesToFault(await debugOutputOf(release), source);
    if (lines.length === 0) return undefined;
    const near = lines.filter((line) => line.trim() !== '').slice(-2);
    return { ...printedBy(template.chart, template.name, lines), value: await valueAtFault(release, message, near) };
  };
  return release.context.cached(['breach', await keyOf(release)], find, { secret: isSecret(release) });
}
