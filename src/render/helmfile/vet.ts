import { mapStrings } from '../../gitops/data.ts';
import type { Mapping } from '../../model/resource.ts';
import { RenderError } from '../../system/errors.ts';

/**
 * What Helmfile's own switch leaves on. `tpl` is among them because it could run a name that is put together from
 * pieces; without it, each function that a template calls is spelled out in the template's text.
 */
const REFUSED = /(?<![\w.$])(tpl|fetchSecretValue|expandSecretRefs|getHostByName|isFile|isDir)(?!\w)/;
const ENVIRONMENT = /(?<![\w.$])(?:requiredEnv|env) +"(\w+)"/g;

const HINTS: Record<string, string> = {
  tpl: 'Write it as tpl (readFile "PATH")',
  isFile: 'Write it as isFile "PATH"',
  isDir: 'Write it as isDir "PATH"',
};

type Variables = Record<string, string>;

function checked(text: string, file: string, variables: Variables): string {
  const filled = text.replace(ENVIRONMENT, (whole, name: string) =>
    Object.hasOwn(variables, name) ? `(print ${JSON.stringify(variables[name])})` : whole,
  );
  const refused = REFUSED.exec(filled)?.[1];
  if (refused === undefined) return filled;
  throw new RenderError(
    `${file} uses ${refused}, which is disabled because it can reach outside the repository. ` +
      (HINTS[refused] ?? 'Do without it') +
      ', or pipe "helmfile template" to "imagegate check -".',
    { file, line: 1, column: 1 },
  );
}

/** Calls that are answered beforehand, and so need not be refused. */
interface Calls {
  pattern: RegExp;
  answer(groups: Record<string, string | undefined>): string;
}

/** A template that is safe to evaluate, with the policy's variables in place of the environment's. */
export function vetted(text: string, file: string, variables: Variables, { pattern, answer }: Calls): string {
  const [start, end] = [text.indexOf('{{'), text.lastIndexOf('}}')];
  if (start < 0 || end < start) return text;
  const actions = text.slice(start, end);
  let [safe, position] = ['', 0];
  for (const { 0: call, index, groups = {} } of actions.matchAll(pattern)) {
    safe += checked(actions.slice(position, index), file, variables) + answer(groups);
    position = index + call.length;
  }
  return text.slice(0, start) + safe + checked(actions.slice(position), file, variables) + text.slice(end);
}

/** Helmfile evaluates some mappings as one text, so an action can open in one string and go on in another. */
export function vettedData(data: Mapping, file: string, variables: Variables): Mapping {
  const check = (text: string) => checked(text, file, variables);
  return JSON.stringify(data).includes('{{') ? (mapStrings(data, check, check) as Mapping) : data;
}
