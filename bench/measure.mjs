import { spawn } from 'node:child_process';
import fs from 'node:fs';

const SAMPLE_MS = 4;

/** The most memory that a live process has held, in bytes. Only Linux tells. */
function peakOf(pid) {
  try {
    return 1024 * Number(/VmHWM:\s*(\d+)/.exec(fs.readFileSync(`/proc/${pid}/status`, 'utf8'))?.[1] ?? 0);
  } catch {
    return 0;
  }
}

/**
 * Runs commands, each `[program, ...args]`, as a pipeline, and gives how the last one ended.
 * `onPeak` is told that one's memory again and again; its children, such as Helm, do not count.
 */
export function pipeline(commands, { cwd, env, onPeak }) {
  let last;
  let stderr = '';
  for (const [program, ...args] of commands) {
    const input = last?.stdout;
    last = spawn(program, args, { cwd, env, stdio: [input ?? 'ignore', 'pipe', 'pipe'] });
    last.stderr.on('data', (text) => (stderr += text));
    input?.destroy();
  }
  const chunks = [];
  last.stdout.on('data', (chunk) => chunks.push(chunk));
  const sampler = onPeak && setInterval(() => onPeak(peakOf(last.pid)), SAMPLE_MS);
  return new Promise((resolve, reject) => {
    last.on('error', reject).on('close', (exit) => resolve({ exit, stdout: Buffer.concat(chunks).toString(), stderr }));
  }).finally(() => clearInterval(sampler));
}

/**
 * Times contenders in turns, so that a change in the machine's load falls on all alike. A first, untimed round warms
 * the disk cache and samples memory.
 */
export async function measure(contenders, runs, beforeEach) {
  const results = contenders.map(({ name }) => ({ name, seconds: [], peak: 0 }));
  for (let round = 0; round <= runs; round++) {
    for (const [index, contender] of contenders.entries()) {
      const result = results[index];
      beforeEach();
      const start = performance.now();
      await contender.run(round === 0 ? (bytes) => (result.peak = Math.max(result.peak, bytes)) : undefined);
      if (round > 0) result.seconds.push((performance.now() - start) / 1000);
    }
  }
  return results.map(({ name, seconds, peak }) => {
    const sorted = seconds.toSorted((a, b) => a - b);
    return { name, peak, median: sorted[Math.floor(runs / 2)], least: sorted[0], most: sorted.at(-1) };
  });
}
