// Bundles the Action and the CLI into dist/ and writes schema/. Given a folder, it bundles there and writes nothing else.
import { createHash } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import { build } from 'rolldown';
import { licenceNotices } from './lib/licences.mjs';
import { policyJsonSchema, SCHEMA_FILE } from './lib/policy-schema.mjs';
import { filesBelow, ROOT } from './lib/project.mjs';

/** What only the CLI, or only the Action, starts with. */
const OF_ONE_ENTRY = /src[\\/](cli\.ts|action\.ts|commands|github)|@actions/;
/** With all that they import. */
const OF_EVERY_CHECK = /src[\\/](check|report[\\/](text|formats)|repo[\\/]source-lines)\.ts$/;
/** Two modules of @actions/core that the Action never calls would load an HTTP client and more at every start. */
const UNCALLED = /@actions[\\/]core[\\/]lib[\\/](oidc-utils|platform)\.js$/;

/** Changes with any code that could change a result, so that no build reads another's cached renders. */
function sourceHash() {
  const hash = createHash('sha256');
  for (const name of [...filesBelow(path.join(ROOT, 'src')).map((file) => `src/${file}`), 'package-lock.json']) {
    hash.update(`${name}\0`).update(fs.readFileSync(path.join(ROOT, name)));
  }
  return hash.digest('hex').slice(0, 32);
}

const { output } = await build({
  cwd: ROOT,
  input: { cli: 'src/cli.ts', index: 'src/action.ts' },
  platform: 'node',
  resolve: { mainFields: ['module', 'main'] },
  moduleTypes: { '.yml': 'text' },
  transform: { target: 'node20', define: { SOURCE_HASH: JSON.stringify(sourceHash()) } },
  treeshake: { moduleSideEffects: [{ test: UNCALLED, sideEffects: false }] },
  checks: { ineffectiveDynamicImport: false, pluginTimings: false },
  // An import that cannot be resolved is only a warning, and would break the bundle when it runs.
  onLog: (level, log, handle) => handle(level === 'warn' ? 'error' : level, log),
  write: false,
  output: {
    // Node starts CommonJS sooner: it needs no module loader, and leaves the unused parts of its own modules unloaded.
    format: 'cjs',
    strict: true,
    minify: !process.env.IMAGEGATE_READABLE_BUILD,
    comments: false,
    chunkFileNames: 'lib/[name]-[hash].js',
    // Node pays for each file that it loads, so what every run needs is in two: what starts git, and the rest.
    codeSplitting: {
      groups: [
        { name: 'start', priority: 1, tags: ['$initial'], test: (id) => !OF_ONE_ENTRY.test(id) },
        { name: 'core', test: OF_EVERY_CHECK },
      ],
    },
  },
});

const [folder] = process.argv.slice(2);
const outdir = path.resolve(folder ?? path.join(ROOT, 'dist'));
fs.rmSync(path.join(outdir, 'lib'), { recursive: true, force: true });
fs.mkdirSync(path.join(outdir, 'lib'), { recursive: true });
for (const { fileName, code } of output) fs.writeFileSync(path.join(outdir, fileName), code);
fs.chmodSync(path.join(outdir, 'cli.js'), 0o755);
fs.writeFileSync(path.join(outdir, 'package.json'), '{ "type": "commonjs" }\n');
fs.writeFileSync(path.join(outdir, 'licenses.txt'), licenceNotices(output.flatMap(({ moduleIds }) => moduleIds)));

if (folder === undefined) {
  fs.mkdirSync(path.dirname(SCHEMA_FILE), { recursive: true });
  fs.writeFileSync(SCHEMA_FILE, await policyJsonSchema());
}
