import { run } from './github/run.ts';
import { NO_VERDICT } from './system/errors.ts';
import { keepHeapSmall } from './system/heap.ts';

keepHeapSmall();
// Until the run has ended, there is no verdict.
process.exitCode = NO_VERDICT;
run().then((code) => (process.exitCode = code));
