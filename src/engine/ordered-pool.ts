import { Tinypool } from 'tinypool';

export interface PoolJob<Item, Output> {
  /** A module whose default export maps `{ items, options }` to one output an item. */
  worker: URL;
  options: object;
  threads: number;
  /** A worker that needs more is stopped, where it would otherwise take the process with it. */
  heapMebibytes: number;
  /** With this the workers are processes, and one whose output says so is replaced. */
  isSpent?(output: Output): boolean;
  /** The output for an item that kills its worker. */
  onCrash(item: Item, error: unknown): Output;
}

/** Enough to keep the other threads busy while the oldest batch is slow. */
const BATCHES_PER_THREAD = 8;

/** Runs batches on worker threads and yields their outputs in order, reading only a few batches ahead. */
export async function* mapInOrder<Item, Output>(
  batches: AsyncIterable<Item[]>,
  { worker, options, threads, heapMebibytes, isSpent, onCrash }: PoolJob<Item, Output>,
): AsyncGenerator<Output[]> {
  const pool = new Tinypool({
    filename: worker.href,
    minThreads: 1,
    maxThreads: threads,
    // A thread that is kept stays warm.
    idleTimeout: 60_000,
    // In a large young generation a record's trees die before they are copied.
    resourceLimits: { maxYoungGenerationSizeMb: 192, maxOldGenerationSizeMb: heapMebibytes },
    ...(isSpent && {
      runtime: 'child_process',
      serialization: 'advanced',
      execArgv: [`--max-old-space-size=${heapMebibytes}`],
    }),
  });
  // The task that was running is rejected as well, and that is where the failure is handled.
  pool.on('error', () => {});
  let isStopped = false;

  const run = async (items: Item[]): Promise<Output[]> => {
    try {
      const outputs: Output[] = await pool.run({ items, options });
      if (isSpent && outputs.some(isSpent)) pool.recycleWorkers().catch(() => {});
      return outputs;
    } catch (error) {
      if (isStopped) return [];
      if (items.length === 1) return items.map((item) => onCrash(item, error));
      return (await Promise.all(items.map((item) => run([item])))).flat();
    }
  };

  const pending: Promise<Output[]>[] = [];
  try {
    for await (const batch of batches) {
      pending.push(run(batch));
      if (pending.length >= threads * BATCHES_PER_THREAD) yield* pending.splice(0, 1);
    }
    yield* pending;
  } finally {
    isStopped = true;
    await pool.destroy();
  }
}
