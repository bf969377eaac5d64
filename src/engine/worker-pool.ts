import { Tinypool, type Options as TinypoolOptions } from 'tinypool';
import { describeError } from '../core/errors.ts';

/** Why a worker gave no answer. */
export interface Crash {
  error: unknown;
  isTimeUp: boolean;
  /** What ended the worker's process. */
  signal?: NodeJS.Signals;
}

export interface PoolJob<Item, Output> {
  /** A module whose default export maps `{ items, options }` to one output an item. */
  worker: URL;
  options: object;
  threads: number;
  /** How a worker is started: as a thread or a process, and with what limits. */
  runtime: Pick<TinypoolOptions, 'runtime' | 'serialization' | 'resourceLimits' | 'execArgv' | 'argv' | 'env'>;
  /** For one item. It starts when a worker takes the item. */
  seconds?: number;
  /** Runs once a new worker has loaded its code. What it throws ends the job. */
  onStart?(): void;
  /** A worker whose output says so is replaced. */
  isSpent?(output: Output): boolean;
  /** The output for an item that kills its worker or passes the time limit. */
  onCrash(item: Item, crash: Crash): Output;
}

/** One worker. Tinypool neither tells when a task starts nor replaces a single worker, so each has a pool of its own. */
class Lane<Item, Output> {
  private pool: Tinypool | undefined;
  private signal: NodeJS.Signals | undefined;
  private isClosed = false;

  constructor(private readonly job: PoolJob<Item, Output>) {}

  async attempt(items: Item[]): Promise<Output[] | Crash> {
    // A signal meant for the whole process group may end a worker as it starts.
    const pool = this.pool ?? (await this.start().catch(() => this.start()));
    const { options, seconds = Number.POSITIVE_INFINITY, isSpent } = this.job;
    let elapsed = 0;
    // Ticks are counted, so that time in which the run is suspended is not.
    const clock = setInterval(() => ++elapsed === seconds && this.stop(), 1000);
    try {
      const outputs: Output[] = await pool.run({ items, options });
      if (isSpent && outputs.some(isSpent)) await this.stop();
      return outputs;
    } catch (error) {
      const crash = { error, isTimeUp: elapsed >= seconds, signal: this.signal };
      await this.stop();
      if (this.isClosed) throw error;
      return crash;
    } finally {
      clearInterval(clock);
    }
  }

  close(): Promise<void> {
    this.isClosed = true;
    return this.stop();
  }

  private async start(): Promise<Tinypool> {
    if (this.isClosed) throw new Error('the workers have been stopped');
    const { worker, runtime, options, onStart } = this.job;
    const pool = new Tinypool({ ...runtime, filename: worker.href, minThreads: 1, maxThreads: 1 });
    this.pool = pool;
    this.signal = undefined;
    // A task that was running is rejected, and that is where its failure is handled.
    pool.on('error', () => {});
    pool.threads[0]?.once('exit', (_, signal) => {
      if (this.pool !== pool) return;
      this.signal = signal ?? undefined;
      // Tinypool's own replacement would skip the start.
      void this.stop();
    });
    try {
      await pool.run({ items: [], options }).catch((error) => {
        throw new Error(`a worker cannot start: ${describeError(error)}`, { cause: error });
      });
      onStart?.();
      return pool;
    } catch (error) {
      await this.stop();
      throw error;
    }
  }

  private async stop(): Promise<void> {
    const { pool } = this;
    this.pool = undefined;
    await pool?.destroy().catch(() => {});
  }
}

/** Runs batches on workers, which start when they are needed. An item that hangs or kills its worker fails alone. */
export class WorkerPool<Item, Output> {
  private size: number;
  private readonly lanes = new Set<Lane<Item, Output>>();
  private readonly idle: Lane<Item, Output>[] = [];
  private readonly waiting: ((lane: Lane<Item, Output>) => void)[] = [];
  private isClosed = false;

  constructor(private readonly job: PoolJob<Item, Output>) {
    this.size = job.threads;
  }

  /** With a batch waiting for each worker, none is idle while the next is read. */
  get capacity(): number {
    return 2 * this.size;
  }

  async run(items: Item[]): Promise<Output[]> {
    const lane = await new Promise<Lane<Item, Output>>((resolve) => {
      this.waiting.push(resolve);
      this.assign();
    });
    let outcome: Output[] | Crash;
    try {
      outcome = await lane.attempt(items);
      // The cause may lie in what the worker did before, or outside it, so a new worker has the last word.
      if (!Array.isArray(outcome) && items.length === 1 && !outcome.isTimeUp) outcome = await lane.attempt(items);
    } finally {
      this.idle.push(lane);
      this.assign();
    }
    if (Array.isArray(outcome)) return outcome;
    const crash = outcome;
    if (items.length === 1) return items.map((item) => this.job.onCrash(item, crash));
    return (await Promise.all(items.map((item) => this.run([item])))).flat();
  }

  /** A worker too many goes when it has finished its batch. */
  resize(threads: number): void {
    this.size = threads;
    this.assign();
  }

  /** Batches that are not finished are rejected. */
  async close(): Promise<void> {
    this.isClosed = true;
    await Promise.all([...this.lanes].map((lane) => lane.close()));
  }

  private assign(): void {
    for (const lane of this.idle.splice(0, this.lanes.size - this.size)) {
      this.lanes.delete(lane);
      void lane.close();
    }
    while (this.waiting.length > 0 && (this.idle.length > 0 || this.lanes.size < this.size)) {
      const lane = this.idle.pop() ?? new Lane(this.job);
      this.lanes.add(lane);
      if (this.isClosed) void lane.close();
      this.waiting.shift()?.(lane);
    }
  }
}
