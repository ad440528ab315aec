import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { RULE_NAMES } from '../../src/policy/rule-names.ts';
import { makeRepo, ROOT } from '../support/repo.js';
import { registry } from '../support/servers.js';

const PAGE = path.join(ROOT, 'docs/rules.md');
/** Stands for an empty registry that the test starts. Its port has as many digits, so columns stay. */
const REGISTRY = '127.0.0.1:35000';
const FILE = /^```\w+\n(# (\S+)\n[^]*?)^```$/gm;
const SESSION = /^(```console\n\$ imagegate (.*)\n)([^]*?)^```$/m;

const read = () => fs.readFileSync(PAGE, 'utf8');
const sectionOf = (rule) =>
  read()
    .split(/^## /m)
    .find((section) => section.startsWith(`\`${rule}\`\n`));

test.each(RULE_NAMES)('the example for %s gives the output that the page shows', async (rule) => {
  const section = sectionOf(rule);
  const host = section.includes(REGISTRY) ? (await registry()).host : REGISTRY;
  const files = [...section.matchAll(FILE)].map(([, text, name]) => [name, text.replaceAll(REGISTRY, host)]);
  const [session, prompt, command, shown] = SESSION.exec(section);

  const { stdout } = await makeRepo(Object.fromEntries(files)).run(command.split(' '));
  const output = stdout.replaceAll(host, REGISTRY);

  expect(output).toContain(rule);
  if (!process.env.UPDATE) return expect(output).toBe(shown);
  const updated = section.replace(session, () => `${prompt}${output}\`\`\``);
  fs.writeFileSync(
    PAGE,
    read().replace(section, () => updated),
  );
});
