import { isMapping } from '../../model/resource.ts';
import { type Chart, textOf } from './chart.ts';

const FILE = 'values.schema.json';
const BUILT_IN = /^https?:\/\/json-schema\.org\/(?:(?:draft-0[467]|draft\/20(?:19-09|20-12))\/)?schema#?$/;

export const hasSchema = (chart: Chart): boolean => chart.files.includes(FILE);

/** Undefined without a schema, or with one that is not JSON. */
export function schemaOf(chart: Chart): unknown {
  try {
    return hasSchema(chart) ? JSON.parse(textOf(chart, FILE)) : undefined;
  } catch {
    return undefined;
  }
}

function leadsOutside(key: string, value: unknown): boolean {
  if (typeof value !== 'string') return false;
  if (key === '$schema') return !BUILT_IN.test(value);
  return /^\$(?:ref|dynamicRef|recursiveRef)$/.test(key) && !value.startsWith('#');
}

/** Whether Helm could open a URL or a file in order to validate values with the chart's schema. */
export function schemaReachesOutside(chart: Chart): boolean {
  const schema = schemaOf(chart);
  // Helm's parser accepts text after the end of the document.
  if (schema === undefined) return hasSchema(chart);
  const pending = [schema as unknown];
  for (const node of pending) {
    if (!isMapping(node) && !Array.isArray(node)) continue;
    for (const [key, value] of Object.entries(node)) {
      if (leadsOutside(key, value)) return true;
      pending.push(value);
    }
  }
  return false;
}
