import { run } from './github/run.ts';
import { NO_VERDICT } from './system/errors.ts';

// Until the run has ended, there is no verdict.
process.exitCode = NO_VERDICT;
process.exitCode = await run();
