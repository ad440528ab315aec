import os from 'node:os';

const tasks: (() => void)[] = [];

/** Runs `task` when the process ends or is cancelled. An `early` task runs before the others. */
export function onShutdown(task: () => void, order: 'early' | 'late' = 'late'): void {
  if (tasks.length === 0) {
    process.on('exit', () => tasks.forEach((run) => run()));
    for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP'] as const) {
      process.on(signal, () => process.exit(128 + os.constants.signals[signal]));
    }
  }
  if (order === 'early') tasks.unshift(task);
  else tasks.push(task);
}

const drained = (stream: NodeJS.WriteStream) =>
  stream.writableLength > 0 && new Promise((resolve) => stream.write('', resolve));

/** Left to itself, Node takes the heap apart before it ends. */
export async function exitWhenWritten(code: number): Promise<void> {
  process.exitCode = code;
  await Promise.all([process.stdout, process.stderr].map(drained));
  // A write that failed is heard of a turn later.
  await new Promise((resolve) => setImmediate(resolve));
  process.exit();
}
