import { expect, test } from 'vitest';
import { mapInOrder } from '../../src/engine/ordered-pool.ts';
import { WorkerPool } from '../../src/engine/worker-pool.ts';

const job = {
  worker: new URL('./fragile-worker.mjs', import.meta.url),
  options: {},
  heapMebibytes: 32,
  onCrash: (item) => `${item} crashed`,
};

test.each([1, 2])('on %i threads, outputs keep their order and a crash fails one item', async (threads) => {
  async function* batches() {
    yield* [['slow', 'a'], ['b', 'memory', 'c'], ['throw', 'd'], ['e', 'uncaught'], ['f']];
  }
  const outputs = [];
  for await (const batch of mapInOrder(batches(), { ...job, threads })) outputs.push(...batch);
  expect(outputs.join()).toBe(
    'slow done,a done,b done,memory crashed,c done,throw crashed,d done,e done,uncaught crashed,f done',
  );
});

test('an endless input is read only a little ahead', async () => {
  let read = 0;
  async function* batches() {
    for (;;) yield [read++];
  }
  for await (const [output] of mapInOrder(batches(), { ...job, threads: 1 })) if (output === '50 done') break;
  expect(read).toBeLessThan(70);
});

test('a spent process is replaced, and one that dies fails one item', async () => {
  const isSpent = (output) => typeof output === 'number';
  const pool = new WorkerPool({ ...job, threads: 1, isSpent, runtime: { runtime: 'child_process' } });
  const outputs = (
    await Promise.all([['pid'], ['a'], ['pid'], ['exit'], ['c']].map((batch) => pool.run(batch)))
  ).flat();
  await pool.close();
  expect(outputs.filter((output) => !isSpent(output)).join()).toBe('a done,exit crashed,c done');
  expect(new Set([process.pid, ...outputs.filter(isSpent)]).size).toBe(3);
});

test('a worker that cannot start ends the job, and no item is blamed', async () => {
  const pool = new WorkerPool({ ...job, worker: new URL('./absent.mjs', import.meta.url), threads: 1, runtime: {} });
  await expect(pool.run(['a'])).rejects.toThrow('a worker cannot start');
  await pool.close();
});
