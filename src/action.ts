import { run } from './github/run.ts';
import { NO_VERDICT } from './system/errors.ts';
import { exitWhenWritten } from './system/shutdown.ts';

// Until the run has ended, there is no verdict.
process.exitCode = NO_VERDICT;
run().then(exitWhenWritten);
