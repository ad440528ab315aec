#!/usr/bin/env node
import { runCommand } from './commands/commands.ts';
import { tell } from './commands/terminal.ts';
import { describeCrash, NO_VERDICT } from './system/errors.ts';
import { keepHeapSmall } from './system/heap.ts';

function fail(error: unknown): never {
  tell(`imagegate: ${describeCrash(error)}`);
  process.exit(NO_VERDICT);
}

keepHeapSmall();
// Until a command has ended, there is no verdict.
process.exitCode = NO_VERDICT;
process.on('uncaughtException', fail);
// A reader that has seen enough, such as `head`, does not change the verdict.
process.stdout.on('error', (error: NodeJS.ErrnoException) => error.code === 'EPIPE' || fail(error));
runCommand(process.argv.slice(2)).then((code) => (process.exitCode = code), fail);
