import { type PoolJob, WorkerPool } from './worker-pool.ts';

/** Where batches are worked on: this machine's workers, or a queue's. */
export interface Runner<Batch, Output> {
  run(batch: Batch): Promise<Output>;
  /** How many batches it should have at once. It may change. */
  readonly capacity: number;
}

/** Yields the outputs of batches in order. Up to `backlog` finished ones wait for an earlier one that is slow. */
export async function* inOrder<Batch, Output>(
  batches: AsyncIterable<Batch>,
  runner: Runner<Batch, Output>,
  backlog: () => number,
): AsyncGenerator<Output> {
  const pending: { output: Promise<Output>; isDone: boolean }[] = [];
  const failures: unknown[] = [];
  let running = 0;
  let wake = () => {};

  async function* finishedUntil(isEnough: () => boolean): AsyncGenerator<Output> {
    for (;;) {
      const [first] = pending;
      if (first?.isDone) {
        pending.shift();
        yield await first.output;
      } else if (failures.length > 0) throw failures[0];
      else if (isEnough()) return;
      else await new Promise<void>((resolve) => (wake = resolve));
    }
  }

  const capacityWatch = setInterval(() => wake(), 250);
  try {
    for await (const batch of batches) {
      const task = { output: runner.run(batch), isDone: false };
      pending.push(task);
      running += 1;
      void task.output
        .catch((error) => failures.push(error))
        .then(() => {
          task.isDone = true;
          running -= 1;
          wake();
        });
      yield* finishedUntil(() => running < runner.capacity && pending.length - running < backlog());
    }
    yield* finishedUntil(() => pending.length === 0);
  } finally {
    clearInterval(capacityWatch);
  }
}

export interface ThreadJob<Item, Output> extends Pick<PoolJob<Item, Output>, 'worker' | 'options' | 'threads'> {
  /** A thread that needs more is stopped. */
  heapMebibytes: number;
  /** The output for an item that kills its thread. */
  onCrash(item: Item, error: unknown): Output;
}

const BACKLOG_PER_THREAD = 6;

/** Runs batches on worker threads and yields their outputs in order, reading only a few batches ahead. */
export async function* mapInOrder<Item, Output>(
  batches: AsyncIterable<Item[]>,
  { heapMebibytes, onCrash, ...job }: ThreadJob<Item, Output>,
): AsyncGenerator<Output[]> {
  const pool = new WorkerPool<Item, Output>({
    ...job,
    // In a large young generation a record's trees die before they are copied.
    runtime: { resourceLimits: { maxYoungGenerationSizeMb: 192, maxOldGenerationSizeMb: heapMebibytes } },
    onCrash: (item, { error }) => onCrash(item, error),
  });
  try {
    yield* inOrder(batches, pool, () => job.threads * BACKLOG_PER_THREAD);
  } finally {
    await pool.close();
  }
}
