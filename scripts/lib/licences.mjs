import fs from 'node:fs';
import path from 'node:path';

function noticeOf(dir) {
  const read = (file) => fs.readFileSync(path.join(dir, file), 'utf8').replaceAll('\r\n', '\n').trim();
  const { name, version, license } = JSON.parse(read('package.json'));
  const files = fs.readdirSync(dir).filter((file) => /^(licen[cs]e|copying|notice)/i.test(file));
  if (files.length === 0) throw new Error(`${name} is bundled, but ships no licence text`);
  return [`${name} ${version} (${license})`, ...files.toSorted().map(read)].join('\n\n');
}

/** The licence of each package that one of the files belongs to. */
export function licenceNotices(files) {
  const packages = files.flatMap((file) => /^.*node_modules[\\/](?:@[^\\/]+[\\/])?[^\\/]+/.exec(file) ?? []);
  const notices = [...new Set(packages)].map(noticeOf);
  return `${[...new Set(notices)].toSorted().join(`\n\n${'-'.repeat(80)}\n\n`)}\n`;
}
