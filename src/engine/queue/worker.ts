import { randomUUID } from 'node:crypto';
import { availableParallelism, hostname } from 'node:os';
import { setTimeout as sleep } from 'node:timers/promises';
import { describeError } from '../../core/errors.ts';
import { difference, identify } from '../corpus/identity.ts';
import { type Job, type LocalFiles, runsContracts } from '../corpus/job.ts';
import { checkCounts, type WorkerOptions } from '../corpus/options.ts';
import { type Presence, readOffer } from './protocol.ts';
import { Shift } from './shift.ts';
import { keysOf, Store } from './store.ts';

const POLL_MILLISECONDS = 200;
const QUIET_MILLISECONDS = 10_000;
const ANY_JOB: Job = { command: 'scan', models: true, info: false, timeLimit: 1, memoryLimit: 1 };

export async function serve(options: WorkerOptions): Promise<void> {
  const { queue, password, threads = availableParallelism(), onNotice = () => {} } = options;
  checkCounts({ threads });
  // Faulty rules or weights are refused now, and not when a run first asks for them.
  await identify(ANY_JOB, options);
  const store = await Store.open(queue, password);
  onNotice(`ready for runs at ${store.name}`);
  await new QueueWorker(store, { ...options, threads, onNotice }).work();
}

/** Looks for runs, joins those whose results it would make exactly as they would, and shares its threads among them. */
class QueueWorker {
  private readonly id = randomUUID();
  /** By the run's id: this worker's part, or its objection. */
  private readonly runs = new Map<string, Shift | string>();
  private beat = 0;
  private lastFault: number | undefined;

  constructor(
    private readonly store: Store,
    private readonly options: WorkerOptions & Required<Pick<WorkerOptions, 'threads' | 'onNotice'>>,
  ) {}

  async work(): Promise<void> {
    const { signal, onNotice } = this.options;
    let isCutOff = false;
    try {
      // Without Redis, what it holds could not be handed in.
      while (!signal?.aborted || (this.runs.size > 0 && !isCutOff)) {
        try {
          await this.review();
          if (isCutOff) onNotice(`Redis at ${this.store.name} is back`);
          isCutOff = false;
        } catch (error) {
          if (!isCutOff) this.report(error);
          isCutOff = true;
        }
        await sleep(POLL_MILLISECONDS);
      }
    } finally {
      await Promise.all(this.shifts().map((shift) => shift.close()));
      this.store.redis.disconnect();
    }
  }

  private async review(): Promise<void> {
    const { signal, threads, onNotice } = this.options;
    const { redis } = this.store;
    const { live, dead } = await this.store.runs(this.runs.keys());
    for (const [run, part] of this.runs) {
      const isShift = part instanceof Shift;
      if (isShift && signal?.aborted) part.finish();
      if (live.has(run) && (isShift ? !part.isFinished : !signal?.aborted)) continue;
      this.runs.delete(run);
      if (isShift) await part.close();
      await redis.hdel(keysOf(run).workers, this.id);
      if (isShift) onNotice(`left the run ${run}`);
    }
    for (const run of dead) await this.store.remove(run);
    for (const [run, offer] of live) {
      if (this.runs.has(run) || signal?.aborted) continue;
      const part = await this.consider(run, offer).catch(describeError);
      this.runs.set(run, part);
      onNotice(part instanceof Shift ? `joined the run ${run}` : `declined the run ${run}: ${part}`);
    }

    const shifts = this.shifts();
    for (const [index, shift] of shifts.entries()) {
      shift.useThreads(Math.max(1, Math.floor((threads + index) / shifts.length)));
    }
    for (const [run, part] of this.runs) {
      const presence: Presence = {
        name: `${hostname()}:${process.pid}`,
        beat: this.beat++,
        ...(part instanceof Shift ? { slots: part.slots } : { slots: 0, objection: part }),
      };
      await redis.hset(keysOf(run).workers, this.id, JSON.stringify(presence));
    }
  }

  private async consider(run: string, text: string): Promise<Shift | string> {
    const offer = readOffer(text);
    if (!offer) return 'the run asks for what this version of Solassay does not know';
    const { job, identity } = offer;
    const { ruleModules, riskWeights, gasWeights, offline } = this.options;
    const files: LocalFiles = {
      ruleModules: identity['--rules'] === 'none' ? [] : ruleModules,
      riskWeights: identity['--risk-weights'] === 'none' ? undefined : riskWeights,
      gasWeights: identity['--gas-weights'] === 'none' ? undefined : gasWeights,
    };
    const differs = difference(await identify(job, files), identity);
    if (differs) return `the worker has ${differs}`;
    const mayFetch = runsContracts(job) && !(job.command === 'scan' ? job.deep : job)?.offline;
    if (offline && mayFetch) return 'the worker has --offline, and the run may fetch compilers';
    return new Shift(this.store, run, offer, files, (error) => this.report(error));
  }

  private shifts(): Shift[] {
    return [...this.runs.values()].filter((part) => part instanceof Shift);
  }

  /** One fault of Redis fails many commands. */
  private report(error: unknown): void {
    const now = performance.now();
    if (this.lastFault !== undefined && now - this.lastFault < QUIET_MILLISECONDS) return;
    this.lastFault = now;
    this.options.onNotice(`${this.store.explain(error)}; trying again`);
  }
}
