// Bundles the Action and the CLI into dist/ and writes schema/. Given a folder, it bundles there and writes nothing else.
import { createHash } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import { build } from 'esbuild';
import { licenceNotices } from './lib/licences.mjs';
import { policyJsonSchema, SCHEMA_FILE } from './lib/policy-schema.mjs';
import { filesBelow, ROOT } from './lib/project.mjs';

/** Changes with any code that could change a result, so that no build reads another's cached renders. */
function sourceHash() {
  const hash = createHash('sha256');
  for (const name of [...filesBelow(path.join(ROOT, 'src')).map((file) => `src/${file}`), 'package-lock.json']) {
    hash.update(`${name}\0`).update(fs.readFileSync(path.join(ROOT, name)));
  }
  return hash.digest('hex').slice(0, 32);
}

/** Two modules of @actions/core that the Action never calls would load an HTTP client and more at every start. */
const shakeUnused = {
  name: 'shake-unused',
  setup: ({ onResolve }) =>
    onResolve({ filter: /^\.\/(oidc-utils|platform)\.js$/ }, ({ path: name, resolveDir }) => ({
      path: path.join(resolveDir, name),
      sideEffects: false,
    })),
};

const [folder] = process.argv.slice(2);
const outdir = path.resolve(folder ?? path.join(ROOT, 'dist'));

const { metafile, outputFiles } = await build({
  absWorkingDir: ROOT,
  entryPoints: { cli: 'src/cli.ts', index: 'src/action.ts' },
  outdir,
  write: false,
  metafile: true,
  bundle: true,
  splitting: true,
  minify: !process.env.IMAGEGATE_READABLE_BUILD,
  legalComments: 'none',
  chunkNames: 'lib/[name]-[hash]',
  format: 'esm',
  platform: 'node',
  target: 'node20',
  mainFields: ['module', 'main'],
  define: { SOURCE_HASH: JSON.stringify(sourceHash()), __filename: 'import.meta.filename' },
  // Bundled CommonJS libraries call `require` for Node's own modules.
  banner: {
    js: "import{createRequire as __requireFrom}from'node:module';const require=__requireFrom(import.meta.url);",
  },
  plugins: [shakeUnused],
  logLevel: 'warning',
});

fs.rmSync(path.join(outdir, 'lib'), { recursive: true, force: true });
fs.mkdirSync(path.join(outdir, 'lib'), { recursive: true });
for (const file of outputFiles) {
  fs.rmSync(file.path, { force: true });
  fs.writeFileSync(file.path, file.contents, { mode: file.text.startsWith('#!') ? 0o755 : 0o644 });
}
fs.writeFileSync(path.join(outdir, 'package.json'), '{ "type": "module" }\n');
fs.writeFileSync(path.join(outdir, 'licenses.txt'), licenceNotices(metafile));

if (folder === undefined) {
  fs.mkdirSync(path.dirname(SCHEMA_FILE), { recursive: true });
  fs.writeFileSync(SCHEMA_FILE, await policyJsonSchema());
}
