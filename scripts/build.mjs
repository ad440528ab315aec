// Bundles the Action and the CLI into dist/, or into the folder given.
import fs from 'node:fs';
import path from 'node:path';
import { build } from 'esbuild';

const outdir = path.resolve(process.argv[2] ?? 'dist');
const entryPoints = { cli: 'src/cli.ts', index: 'src/action.ts' };

fs.rmSync(outdir, { recursive: true, force: true });
await build({
  entryPoints: Object.fromEntries(Object.entries(entryPoints).filter(([, file]) => fs.existsSync(file))),
  outdir,
  bundle: true,
  splitting: true,
  chunkNames: 'lib/[name]-[hash]',
  format: 'esm',
  platform: 'node',
  target: 'node20',
  mainFields: ['module', 'main'],
  banner: { js: "import{createRequire as __require_from}from'node:module';const require=__require_from(import.meta.url);" },
  logLevel: 'warning',
});
fs.writeFileSync(path.join(outdir, 'package.json'), '{ "type": "module" }\n');
