#!/usr/bin/env node
import { runCommand } from './commands/commands.ts';
import { tell } from './commands/terminal.ts';
import { describeCrash, NO_VERDICT } from './system/errors.ts';
import { exitWhenWritten } from './system/shutdown.ts';

function fail(error: unknown): never {
  tell(`imagegate: ${describeCrash(error)}`);
  process.exit(NO_VERDICT);
}

// Until a command has ended, there is no verdict.
process.exitCode = NO_VERDICT;
process.on('uncaughtException', fail);
// A reader that has seen enough, such as `head`, does not change the verdict.
process.stdout.on('error', (error: NodeJS.ErrnoException) => error.code === 'EPIPE' || fail(error));
runCommand(process.argv.slice(2)).then(exitWhenWritten, fail);
