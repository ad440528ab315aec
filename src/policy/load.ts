import fs from 'node:fs';
import path from 'node:path';
import * as v from 'valibot';
import type { CheckOptions } from '../model/options.ts';
import type { Tree } from '../model/tree.ts';
import { childOf } from '../repo/paths.ts';
import { nameIn } from '../repo/repository.ts';
import { messageOf, NoVerdict } from '../system/errors.ts';
import { decodeText } from '../yaml/text.ts';
import { parsePolicy } from './parse.ts';
import type { Policy } from './policy.ts';
import { policySchema, prefixSchema } from './schema.ts';

export const POLICY_FILES = ['.imagegate.yml', '.imagegate.yaml'] as const;

type Options = Pick<CheckOptions, 'cwd' | 'config' | 'allow'>;

type Parsed = ReturnType<typeof parsePolicy>;

const noPolicy = (): Parsed => ({
  ...v.parse(policySchema, {}),
  locate: async () => ({ file: POLICY_FILES[0], line: 1, column: 1, exact: false }),
});

function read(file: string, text: () => string): Parsed {
  try {
    return parsePolicy(file, text());
  } catch (error) {
    throw error instanceof NoVerdict ? error : new NoVerdict(`The policy cannot be read: ${messageOf(error)}`);
  }
}

/** The one that is named, else that of the folder in which the run starts, else the root's. */
function findPolicy(root: string, tree: Tree, { cwd, config }: Options): Parsed | undefined {
  const here = fs.realpathSync(cwd);
  const absolute = config === undefined ? undefined : path.resolve(here, config);
  const named = absolute && nameIn(root, absolute);
  if (absolute && !named) return read(config!, () => decodeText(fs.readFileSync(absolute)));
  const usualIn = (dir: string) => POLICY_FILES.map((name) => childOf(dir, name));
  const places = named ? [[named]] : [usualIn(nameIn(root, here)!), usualIn('.')];
  const found = places.map((names) => names.filter((name) => tree.isFile(name)));
  const [file, second] = found.find(({ length }) => length > 0) ?? [];
  if (second) throw new NoVerdict(`Both ${file} and ${second} exist. Keep one.`);
  return file === undefined ? undefined : read(file, () => tree.text(file));
}

/** The policy as `tree` holds it, with the `allow` option added. Its `file` is absent when there is none. */
export function loadPolicy(root: string, tree: Tree, options: Options): Policy {
  const policy = { ...(findPolicy(root, tree, options) ?? noPolicy()), tree: () => tree };
  const added = options.allow ?? [];
  for (const prefix of added) {
    const [issue] = v.safeParse(prefixSchema, prefix).issues ?? [];
    if (issue) throw new NoVerdict(`"${prefix}" cannot be allowed: ${issue.message}.`);
  }
  return added.length > 0 ? { ...policy, allow: [...(policy.allow ?? []), ...added] } : policy;
}

export function loadHeadPolicy(root: string, tree: Tree, options: Options): Policy {
  const policy = loadPolicy(root, tree, options);
  if (options.config !== undefined && !policy.file) throw new NoVerdict(`The policy ${options.config} does not exist.`);
  return policy;
}
