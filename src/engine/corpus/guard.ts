import { Worker } from 'node:worker_threads';

const WATCH = `
const { parent, bytes } = require('node:worker_threads').workerData;
const pause = new Int32Array(new SharedArrayBuffer(4));
while (process.ppid === parent && process.memoryUsage.rss() <= bytes) Atomics.wait(pause, 0, 0, 100);
process.kill(process.pid, 'SIGKILL');`;

/**
 * Ends a worker's process when it passes its memory limit, which is its argument, or when its parent is killed.
 * A thread of its own keeps watch, since the main one may be caught in a loop. V8's limit covers only the heap.
 */
export function guardProcess(): void {
  const workerData = { parent: process.ppid, bytes: Number(process.argv[2]) * 2 ** 20 };
  new Worker(WATCH, { eval: true, workerData }).unref();
  // Standard output may be where the results go, and a user's rule may print.
  process.stdout.write = process.stderr.write.bind(process.stderr);
}
