// Checks examples/queue-proxy, a repository with a fault in it, and succeeds when the fault is found.
import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { provide } from './lib/install.mjs';
import { ROOT } from './lib/project.mjs';

const FINDING_GATES = 1;

await provide('helm', 'kustomize');

// In place, the example would count as a folder of this repository, and its own policy would not apply.
const copy = fs.mkdtempSync(path.join(os.tmpdir(), 'imagegate-example-'));
fs.cpSync(path.join(ROOT, 'examples/queue-proxy'), copy, { recursive: true });
const args = [fs.realpathSync(path.join(ROOT, 'dist/cli.js')), 'check', ...process.argv.slice(2)];
const { status } = spawnSync(process.execPath, args, { cwd: copy, stdio: 'inherit' });
fs.rmSync(copy, { recursive: true });

if (status === FINDING_GATES) {
  console.error('\nThat was "imagegate check" in examples/queue-proxy. It exited with 1, as it should for this fault.');
} else {
  console.error(`The check exited with ${status}, and did not report the example's fault.`);
  process.exitCode = 1;
}
