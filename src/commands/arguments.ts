import { parseArgs } from 'node:util';
import type { CheckOptions } from '../model/options.ts';
import { messageOf, NoVerdict } from '../system/errors.ts';
import { oneOf, parseFailOn, parseShard } from './option-values.ts';
import { progress } from './terminal.ts';

const OPTIONS = {
  allow: { type: 'string', multiple: true },
  base: { type: 'string' },
  config: { type: 'string' },
  'dry-run': { type: 'boolean' },
  'fail-on': { type: 'string' },
  format: { type: 'string' },
  help: { type: 'boolean', short: 'h' },
  offline: { type: 'boolean' },
  'policy-from': { type: 'string' },
  shard: { type: 'string' },
  tracked: { type: 'boolean' },
  verify: { type: 'boolean' },
  version: { type: 'boolean' },
} as const;

export type OptionName = keyof typeof OPTIONS;
export type Arguments = ReturnType<typeof readArguments>;

export function readArguments(args: string[]) {
  try {
    return parseArgs({ args, options: OPTIONS, allowPositionals: true });
  } catch (error) {
    throw new NoVerdict(`${messageOf(error).split(/\. /)[0]}. See "imagegate --help".`);
  }
}

export async function checkOptions({ values, positionals }: Arguments): Promise<CheckOptions> {
  const piped = positionals.includes('-');
  if (piped && positionals.length > 1) throw new NoVerdict('Give either paths or "-", not both.');
  const fromHead = oneOf('policy-from', values['policy-from'] ?? 'base', ['base', 'head']) === 'head';
  return {
    cwd: process.cwd(),
    paths: piped ? [] : positionals,
    input: piped ? Buffer.concat(await process.stdin.toArray()) : undefined,
    base: values.base === undefined ? undefined : { ref: values.base },
    tracked: values.tracked,
    config: values.config,
    allow: values.allow,
    failOn: values['fail-on'] === undefined ? undefined : parseFailOn(values['fail-on']),
    policyFrom: fromHead ? { side: 'head', approvedBy: '--policy-from head' } : undefined,
    offline: values.offline,
    verify: values.verify,
    shard: values.shard === undefined ? undefined : parseShard(values.shard),
    onProgress: progress(),
  };
}
