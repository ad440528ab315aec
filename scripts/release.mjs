// Tags the checked-out commit with package.json's version, moves the major tag to it, and prints the release's notes.
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';

const git = (...args) => execFileSync('git', args, { encoding: 'utf8', stdio: ['ignore', 'pipe', 'inherit'] });

function refuse(reason) {
  console.error(reason);
  process.exit(1);
}

const { version } = JSON.parse(fs.readFileSync('package.json', 'utf8'));
const sections = fs.readFileSync('CHANGELOG.md', 'utf8').split(/^## /m);
const notes = sections.find((section) => section.startsWith(`${version}\n`))?.slice(version.length);
if (!notes) refuse(`CHANGELOG.md has no section "## ${version}".`);

const tag = `refs/tags/v${version}`;
if (git('ls-remote', 'origin', tag)) refuse(`v${version} is released already. Raise the version in package.json.`);

// Workflows that follow the major tag must not get a prerelease.
const major = version.includes('-') ? [] : [`+HEAD:refs/tags/v${version.split('.')[0]}`];
git('push', '--quiet', '--atomic', 'origin', `HEAD:${tag}`, ...major);
console.log(notes.trim());
