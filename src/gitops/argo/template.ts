import type { Locator, Path } from '../../model/place.ts';
import { valueAt } from '../../model/resource.ts';
import { RenderError } from '../../system/errors.ts';
import { filledLocator, mapStrings } from '../data.ts';
import type { Field } from '../field.ts';
import { DECLARE_OR_WAIVE } from '../unknown.ts';
import type { Job } from './go-template.ts';
import { flatten, type Parameters } from './parameters.ts';

/** How an ApplicationSet's strings are templated. */
export interface Dialect {
  go: boolean;
  /** `missingkey=error`. */
  strict: boolean;
}

const TAG = /\{\{([^{}]*)\}\}/g;
const NO_VALUE = '<no value>';

/** Finds the parameter that a tag names, when that is all that the tag does. */
function lookupIn({ values }: Parameters, { go }: Dialect): (tag: string) => { value: string; path: Path } | undefined {
  if (!go) {
    const flat = new Map(flatten(values).map(([name, value, path]) => [name, { value, path }]));
    return (tag) => flat.get(tag.trim());
  }
  return (tag) => {
    const path = /^\$?(\.[A-Za-z_]\w*)+$/.test(tag.trim()) ? tag.trim().split('.').slice(1) : [];
    const value = valueAt(values, path);
    return typeof value === 'string' ? { value, path } : undefined;
  };
}

/** Helm's error without the files of the chart that stood in for the ApplicationSet. */
const causeIn = ({ message }: RenderError): string =>
  message
    .slice(Math.max(message.lastIndexOf('_fields.tpl'), 0))
    .replace(/^_fields\.tpl[\d:)]*\s*(executing "\w+" )?/, '')
    .replace(/\s+/g, ' ');

async function evaluated(jobs: Job[], template: Field, { strict }: Dialect): Promise<string[]> {
  if (jobs.length === 0) return [];
  const { evaluateAll } = await import('./go-template.ts');
  const texts = await evaluateAll(jobs).catch((error: unknown) => {
    throw error instanceof RenderError
      ? template.fault(`cannot be filled in: ${causeIn(error)}. ${DECLARE_OR_WAIVE}`)
      : error;
  });
  const lacking = strict ? jobs.find((_, index) => texts[index]?.includes(NO_VALUE)) : undefined;
  if (lacking) throw template.fault(`uses a parameter that it is not given, in ${lacking.text.trim()}`);
  return texts;
}

/** Prepares one filling of a template. A string that takes more than a look-up is left to `defer`. */
function filler(template: Field, parameters: Parameters, dialect: Dialect) {
  const lookup = lookupIn(parameters, dialect);
  const isPlain = (text: string) =>
    !text.replace(TAG, (whole, tag: string) => (lookup(tag) ? '' : whole)).includes('{{');
  const originOf = (text: string): Locator | 'partial' | undefined => {
    const [first] = text.matchAll(TAG);
    const found = first?.[0] === text ? lookup(first[1] ?? '') : undefined;
    return first && ((found && parameters.origin(found.path)) ?? 'partial');
  };
  return (defer: (job: Job) => string): Field => {
    const fill = (text: string) =>
      dialect.go && !isPlain(text)
        ? defer({ text, parameters: parameters.values })
        : text.replace(TAG, (whole, tag: string) => lookup(tag)?.value ?? whole);
    return template.holding(
      mapStrings(template.value, fill, fill),
      filledLocator(template.value, template.at, originOf),
    );
  };
}

/** The template as filled in from each set of parameters. */
export async function fillEach(template: Field, sets: Parameters[], dialect: Dialect): Promise<[Field, Parameters][]> {
  const fillers = sets.map((parameters) => [filler(template, parameters, dialect), parameters] as const);
  // The first pass only gathers what Helm has to evaluate, so that it runs once.
  const jobs: Job[] = [];
  for (const [fill] of fillers) fill((job) => String(jobs.push(job)));
  const texts = (await evaluated(jobs, template, dialect)).values();
  return fillers.map(([fill, parameters]) => [fill(() => texts.next().value ?? ''), parameters]);
}
