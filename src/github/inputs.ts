import fs from 'node:fs';
import path from 'node:path';
import { getInput } from '@actions/core';
import { oneOf, parseFailOn, parseShard } from '../commands/option-values.ts';
import { NoVerdict } from '../system/errors.ts';

export type Inputs = ReturnType<typeof readInputs>;

const input = (name: string): string | undefined => getInput(name) || undefined;

function parsed<T>(name: string, parse: (text: string) => T): T | undefined {
  const text = input(name);
  return text === undefined ? undefined : parse(text);
}

const choice = <T extends string>(name: string, choices: T[]) =>
  parsed(name, (text) => oneOf(name, text.toLowerCase(), choices));

const flag = (name: string): boolean => choice(name, ['true', 'false']) === 'true';

const list = (name: string, separator: RegExp): string[] | undefined =>
  input(name)
    ?.split(separator)
    .map((item) => item.trim())
    .filter(Boolean);

export function readInputs() {
  const directory = input('working-directory') ?? '.';
  const cwd = path.resolve(process.env.GITHUB_WORKSPACE ?? '.', directory);
  if (!fs.statSync(cwd, { throwIfNoEntry: false })?.isDirectory()) {
    throw new NoVerdict(`The working directory ${directory} does not exist. Run actions/checkout before this step.`);
  }
  if (input('shard') && input('merge')) throw new NoVerdict('Give the input shard or the input merge, not both.');
  return {
    directory,
    check: {
      cwd,
      paths: list('paths', /\n/),
      config: input('config'),
      // A comma between braces belongs to a glob.
      allow: list('allow', /\s|,(?![^{}]*\})/),
      failOn: parsed('fail-on', parseFailOn),
      offline: flag('offline'),
      verify: flag('verify'),
      shard: parsed('shard', parseShard),
    },
    policyFrom: choice('policy-from', ['base', 'head']),
    base: input('base'),
    merge: list('merge', /\n/),
    token: input('token'),
    comment: flag('comment'),
    auditIssue: flag('audit-issue'),
    reportFile: input('report-file'),
    sarifFile: input('sarif-file'),
  };
}
