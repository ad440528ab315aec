import * as v from 'valibot';
import { type Path, showPath } from '../model/place.ts';
import { detailAt, type Problem } from '../model/record.ts';
import { isMapping, showResource } from '../model/resource.ts';
import type { Contribution, Held } from './override.ts';

// Each message completes "FIELD must be …". None repeats the value, which may be a credential.
export const text = v.string('a string; quote it if it looks like a number');
export const flag = v.boolean('true or false');
export const listOf = <S extends v.GenericSchema>(item: S) => v.nullish(v.array(item, 'a list'), []);
export const oneOf = <const T extends string[]>(...words: T) => v.picklist(words, words.filter(Boolean).join(' or '));

const isMap = v.custom<Record<string, unknown>>(isMapping, 'a mapping');
export const fields = <E extends v.ObjectEntries>(entries: E) => v.pipe(isMap, v.looseObject(entries, 'set'));
export const mapOf = <S extends v.GenericSchema>(value: S) => v.nullish(v.pipe(isMap, v.record(v.string(), value)), {});

/** Data of the wrong shape, and where. */
export class Misshapen extends Error {
  constructor(
    readonly path: Path,
    readonly wanted: string,
  ) {
    super(`${showPath(path) || 'it'} must be ${wanted}`);
  }
}

export function parseShape<S extends v.GenericSchema>(schema: S, data: unknown, at: Path = []): v.InferOutput<S> {
  const result = v.safeParse(schema, data, { abortEarly: true });
  if (result.success) return result.output;
  const [issue] = result.issues;
  throw new Misshapen([...at, ...(issue.path ?? []).map(({ key }) => key as string | number)], issue.message);
}

/** The API server or the operator would not accept a resource, so its images cannot be told. */
export class Refusal extends Error {
  constructor(
    readonly resource: Held,
    readonly path: Path,
    reason: string,
  ) {
    super(`${showResource(resource)} would be refused: ${reason}.`);
  }
}

export function readSpec<S extends v.GenericSchema>(schema: S, resource: Held): v.InferOutput<S> {
  try {
    return parseShape(schema, resource.body.spec ?? {}, ['spec']);
  } catch (error) {
    throw error instanceof Misshapen ? new Refusal(resource, error.path, error.message) : error;
  }
}

/** Turns a refusal into `render-failed` on its line, so that the other resources are still judged. */
export function unlessRefused(contribute: () => Contribution): Contribution {
  try {
    return contribute();
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    const { resource, path, message } = error;
    const problem: Problem = {
      rule: 'render-failed',
      message,
      target: resource.target,
      subject: `${showResource(resource)} ${showPath(path)}`,
      detail: detailAt(resource.locate, path),
    };
    return { problems: [problem] };
  }
}
