import fs from 'node:fs';
import path from 'node:path';
import { ROOT } from './project.mjs';

function noticeOf(dir) {
  const { name, version, license } = JSON.parse(fs.readFileSync(path.join(dir, 'package.json'), 'utf8'));
  const files = fs.readdirSync(dir).filter((file) => /^(licen[cs]e|copying|notice)/i.test(file));
  if (files.length === 0) throw new Error(`${name} is bundled, but ships no licence text`);
  const texts = files.toSorted().map((file) => fs.readFileSync(path.join(dir, file), 'utf8').trim());
  return [`${name} ${version} (${license})`, ...texts].join('\n\n').replaceAll('\r\n', '\n');
}

/** The licence of each package that has code in the bundle. */
export function licenceNotices({ outputs }) {
  const packages = Object.values(outputs)
    .flatMap(({ inputs }) => Object.keys(inputs))
    .flatMap((file) => /^.*node_modules\/(?:@[^/]+\/)?[^/]+/.exec(file) ?? []);
  const notices = [...new Set(packages)].map((dir) => noticeOf(path.join(ROOT, dir)));
  return `${[...new Set(notices)].toSorted().join(`\n\n${'-'.repeat(80)}\n\n`)}\n`;
}
