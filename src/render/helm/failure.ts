import type { Place } from '../../model/place.ts';
import { isMapping } from '../../model/resource.ts';
import { childOf } from '../../repo/paths.ts';
import { RenderError } from '../../system/errors.ts';
import { scopesOf, templateNamed } from './chart.ts';
import { fileLayer } from './layers.ts';
import type { Release } from './release.ts';

/** Shorter values would blank out ordinary words and line numbers. */
const SHORTEST_SECRET = 4;

function scalarsOf(data: unknown): string[] {
  return isMapping(data) || Array.isArray(data) ? Object.values(data).flatMap(scalarsOf) : [String(data ?? '')];
}

function withoutSecrets({ layers }: Release, message: string): string {
  return layers
    .flatMap((layer) => (layer.secret ? scalarsOf(layer.data) : []))
    .flatMap((value) => [value, JSON.stringify(value).slice(1, -1), Buffer.from(value).toString('base64')])
    .filter((value) => value.length >= SHORTEST_SECRET)
    .toSorted((a, b) => b.length - a.length)
    .reduce((text, value) => text.replaceAll(value, '***'), message);
}

/** The templates that a message names. A line that comes later in the message counts in rendered output. */
function templatesIn({ chart }: Release, message: string) {
  return message.split(/[\s()"]+/).flatMap((word) => {
    const [source = '', line, column] = word.split(':');
    const template = source.includes('/templates/') ? templateNamed(chart, source) : undefined;
    return template ? [{ ...template, line: Number(line) || 1, column: (Number(column) || 0) + 1 }] : [];
  });
}

/** Helm's own message, on the line of the template that failed. */
export function failureOf(release: Release, message: string): RenderError {
  const templates = templatesIn(release, message);
  const missing = templates[0]?.chart.missing;
  if (missing) return new RenderError(missing.reason, missing.place);

  // Helm gives no file name for defaults that it cannot parse. Reading them here throws an error that has one.
  for (const { chart } of message.includes('values.yaml') ? scopesOf(release.chart) : []) {
    if (chart.files.includes('values.yaml')) fileLayer(chart.tree, childOf(chart.dir, 'values.yaml'), 'default');
  }
  const own = templates.find(({ chart }) => !chart.tree.foreign);
  const place: Place | undefined = own && {
    file: childOf(own.chart.dir, own.name),
    line: own.line,
    column: own.column,
  };
  return new RenderError(withoutSecrets(release, message), place);
}
