// Runs before `npm ci`, so it uses nothing but Node.
import { execFileSync, spawnSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import { ROOT, run } from './project.mjs';
import { RELEASES } from './releases.mjs';

const TOOLS = path.join(ROOT, '.tools');
/** Standard output is kept for what the caller prints. */
const TO_STDERR = { stdio: ['ignore', 2, 2] };

const isOn = (searched, program) =>
  searched.split(path.delimiter).some((dir) => fs.existsSync(path.join(dir, program)));

async function download(url) {
  const response = await fetch(url).catch((error) => {
    throw new Error(`${url} cannot be reached: ${error.cause?.message ?? error.message}`);
  });
  if (!response.ok) throw new Error(`${url} answered ${response.status}`);
  return Buffer.from(await response.arrayBuffer());
}

/** A checksum file has lines of `HASH  NAME`, or one bare hash. */
function checksumIn(text, file) {
  const lines = text.trim().split('\n');
  return lines.map((line) => line.split(/\s+\*?/)).find(([, name = file]) => name === file)?.[0];
}

/** Unpacks an official release into `dir`, once it matches its published SHA-256. Gives the program's folder. */
export async function installRelease({ program, base, file, checksums, folder = '.' }, dir) {
  const [bytes, listed] = await Promise.all([download(`${base}/${file}`), download(`${base}/${checksums}`)]);
  if (createHash('sha256').update(bytes).digest('hex') !== checksumIn(listed.toString(), file)) {
    throw new Error(`${file} does not match its checksum in ${base}/${checksums}`);
  }
  fs.mkdirSync(dir, { recursive: true });
  if (file === program) fs.writeFileSync(path.join(dir, program), bytes, { mode: 0o755 });
  else execFileSync('tar', ['-xzf', '-', '-C', dir], { input: bytes });
  return path.join(dir, folder);
}

function installFromCondaForge({ conda, version }, dir) {
  const options = ['--yes', '--quiet', '--override-channels', '--channel', 'conda-forge', '--prefix', dir];
  run('micromamba', ['create', ...options, `${conda}=${version}`], TO_STDERR);
  return path.join(dir, 'bin');
}

/** Installs the pinned version of a tool into .tools/, once. Gives the folder to put on PATH. */
export async function install(name) {
  const release = RELEASES[name];
  const home = path.join(TOOLS, `${release.program}-${release.version}`);
  // The link is made last, so an install that was cut off is done again.
  const link = path.join(home, 'ready');
  if (fs.existsSync(path.join(link, release.program))) return link;
  if (process.platform === 'win32') throw new Error(`Put ${release.program} on PATH, or use WSL.`);

  console.error(`Installing ${release.program} ${release.version} into .tools/`);
  fs.rmSync(home, { recursive: true, force: true });
  const useConda = isOn(process.env.PATH, 'micromamba');
  const folder = useConda ? installFromCondaForge(release, home) : await installRelease(release, home);
  fs.symlinkSync(path.relative(home, folder) || '.', link);
  return link;
}

/** Puts each program on this process's PATH: the user's own if there is one, else by a link in .tools/bin. */
export async function provide(...programs) {
  const bin = path.join(TOOLS, 'bin');
  process.env.PATH += path.delimiter + bin;
  for (const program of programs.filter(
    (name) => !isOn(process.env.PATH, name) && !isOn(process.env.PATH, `${name}.exe`),
  )) {
    const installed = path.join(await install(program), program);
    fs.mkdirSync(bin, { recursive: true });
    fs.rmSync(path.join(bin, program), { force: true });
    fs.symlinkSync(path.relative(bin, installed), path.join(bin, program));
  }
}

/** Runs `npm ci` unless node_modules already holds what package.json asks for. */
export function provideLibraries() {
  const { status } = spawnSync('npm', ['ls', '--include=dev'], { cwd: ROOT, stdio: 'ignore' });
  if (status !== 0) run('npm', ['ci', '--include=dev', '--ignore-scripts', '--no-audit', '--no-fund'], TO_STDERR);
}
