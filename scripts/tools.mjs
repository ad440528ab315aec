// Installs the pinned versions of the named tools into .tools/, and prints their folders as a PATH.
import path from 'node:path';
import { install } from './lib/install.mjs';

const folders = [];
for (const name of process.argv.slice(2)) folders.push(await install(name));
console.log(folders.join(path.delimiter));
