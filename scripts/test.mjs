// Installs what the tests need, rebuilds dist/, which they run, and passes its arguments on to Vitest.
import { provide, provideLibraries } from './lib/install.mjs';
import { run } from './lib/project.mjs';

provideLibraries();
await provide('helm', 'kustomize', 'kubectl', 'crane', 'helmfile');
if (!process.env.IMAGEGATE_DIST) run(process.execPath, ['scripts/build.mjs']);
run(process.execPath, ['node_modules/vitest/vitest.mjs', 'run', ...process.argv.slice(2)]);
