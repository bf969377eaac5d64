import { Worker } from 'bullmq';
import type { Item } from '../corpus/items.ts';
import { type Line, type LocalFiles, runsContracts } from '../corpus/job.ts';
import { openProcesses } from '../corpus/processes.ts';
import type { WorkerPool } from '../worker-pool.ts';
import { type Answer, type Offer, type PackedBatch, unpack } from './protocol.ts';
import { keysOf, PREFIX, type Store } from './store.ts';

/** A worker's part in one run. Its processes serve no other, so nothing that they remember can change a result. */
export class Shift {
  /** Whether it has finished all that it held, after `finish`. */
  isFinished = false;
  private readonly pool: WorkerPool<Item, Line>;
  private readonly worker: Worker<PackedBatch>;
  /** A quick batch is fetched while the one before it runs. A slow one is left for a worker that is free. */
  private readonly slotsPerThread: number;

  constructor(store: Store, run: string, { job, lease }: Offer, files: LocalFiles, onFault: (error: unknown) => void) {
    this.pool = openProcesses(job, files, 1);
    this.slotsPerThread = runsContracts(job) ? 1 : 2;
    // The work is in other processes, so this one is always free to renew its locks.
    this.worker = new Worker<PackedBatch>(
      run,
      async ({ id = '', data }) => {
        const answer: Answer = { batch: id, lines: await this.pool.run(await unpack(data)) };
        // If this fails, the run finds neither job nor answer, and sends the batch again.
        await store.redis.rpush(keysOf(run).answers, JSON.stringify(answer)).catch(onFault);
      },
      {
        connection: { ...store.connection, maxRetriesPerRequest: null },
        prefix: PREFIX,
        autorun: false,
        lockDuration: lease * 1000,
        stalledInterval: lease * 250,
        maxStalledCount: 1,
        drainDelay: 1,
        runRetryDelay: 1000,
        // The run has checked the server.
        skipVersionCheck: true,
      },
    );
    // Lost connections, locks and jobs are all mended by the run.
    this.worker.on('error', (error) => error.name === 'ReplyError' && onFault(error));
    void this.worker
      .run()
      .catch(onFault)
      .then(() => (this.isFinished = true));
  }

  get slots(): number {
    return this.worker.concurrency;
  }

  useThreads(threads: number): void {
    this.pool.resize(threads);
    this.worker.concurrency = threads * this.slotsPerThread;
  }

  /**
   * Takes no more batches. `Worker.close` could not be cut short, and a pause that waits connects again when it is
   * over, even after `close`, which keeps the process alive.
   */
  finish(): void {
    void this.worker.pause(true);
  }

  /** Drops what it holds. The BullMQ worker goes first, so that it does not report those batches as failed. */
  async close(): Promise<void> {
    await this.worker.close(true);
    await this.pool.close();
  }
}
