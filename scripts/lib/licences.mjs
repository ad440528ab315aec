import fs from 'node:fs';
import path from 'node:path';
import { ROOT } from './project.mjs';

/** A package's licence files, or else the end of its README from the copyright line on. */
function textsIn(dir) {
  const read = (pattern) =>
    fs
      .readdirSync(dir)
      .filter((file) => pattern.test(file))
      .toSorted()
      .map((file) => fs.readFileSync(path.join(dir, file), 'utf8').replaceAll('\r\n', '\n').trim());
  const texts = read(/^(licen[cs]e|copying|notice)/i);
  return texts.length > 0 ? texts : read(/^readme/i).flatMap((text) => /^Copyright .*/ms.exec(text) ?? []);
}

function noticeOf(dir) {
  const { name, version, license } = JSON.parse(fs.readFileSync(path.join(dir, 'package.json'), 'utf8'));
  const texts = textsIn(dir);
  if (texts.length === 0) throw new Error(`${name} is bundled, but ships no licence text`);
  return [`${name} ${version} (${license})`, ...texts].join('\n\n');
}

/** The licence of each package that has code in the bundle. */
export function licenceNotices({ outputs }) {
  const packages = Object.values(outputs)
    .flatMap(({ inputs }) => Object.keys(inputs))
    .flatMap((file) => /^.*node_modules\/(?:@[^/]+\/)?[^/]+/.exec(file) ?? []);
  const notices = [...new Set(packages)].map((dir) => noticeOf(path.join(ROOT, dir)));
  return `${[...new Set(notices)].toSorted().join(`\n\n${'-'.repeat(80)}\n\n`)}\n`;
}
