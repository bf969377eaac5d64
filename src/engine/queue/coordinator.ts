import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Queue } from 'bullmq';
import { InputError } from '../../core/errors.ts';
import type { Identity } from '../corpus/identity.ts';
import type { Item } from '../corpus/items.ts';
import { failedLine, type Job, type Line } from '../corpus/job.ts';
import type { CorpusOptions } from '../corpus/options.ts';
import { Attendance } from './attendance.ts';
import { type Answer, type Offer, type PackedBatch, PROTOCOL_VERSION, pack } from './protocol.ts';
import { ENDING, keysOf, RUNS, Store } from './store.ts';

interface Outstanding {
  /** Undefined while it is being compressed. */
  data?: PackedBatch;
  isSent: boolean;
  /** Undefined if the workers that took the batch died. */
  outcome: Promise<Line[] | undefined>;
  resolve(lines: Line[] | undefined): void;
  reject(error: unknown): void;
}

const MILLISECONDS = { poll: 25, review: 300, beforeNotice: 2000, farewell: 2000, cleaning: 5000 };
/** BullMQ's `failedReason` for a job whose lock has run out too often. */
const STALLED = 'job stalled more than allowable limit';

/**
 * The side of a queue that has the records. It keeps each batch until it is answered, and sends it again if Redis has
 * lost it, so Redis needs no persistence. All that it asks of Redis happens in turn, in one loop.
 */
export class Coordinator {
  private readonly id = randomUUID();
  private readonly keys = keysOf(this.id);
  private readonly queue: Queue;
  private readonly attendance: Attendance;
  private readonly outstanding = new Map<string, Outstanding>();
  private batches = 0;
  /** While a batch is under suspicion, nothing else is sent. */
  private trial: Promise<unknown> | undefined;
  private lack: { since: number; isTold: boolean } | undefined;
  private failure: Error | undefined;
  private loop: Promise<void> | undefined;
  private closing: Promise<void> | undefined;

  private constructor(
    private readonly store: Store,
    private readonly offer: Offer,
    private readonly waitSeconds: number,
    private readonly onNotice: (message: string) => void,
  ) {
    this.queue = store.queue(this.id, { streams: { events: { maxLen: 100 } } });
    this.attendance = new Attendance(offer.lease * 1000, onNotice);
  }

  static async open(job: Job, identity: Identity, options: CorpusOptions & { queue: string }): Promise<Coordinator> {
    const { queue, password, lease = 15, wait = 600, onNotice = () => {} } = options;
    const store = await Store.open(queue, password);
    const coordinator = new Coordinator(store, { protocol: PROTOCOL_VERSION, identity, job, lease }, wait, onNotice);
    try {
      await coordinator.review();
    } catch (error) {
      throw store.giveUp(error);
    }
    coordinator.loop = coordinator.poll();
    return coordinator;
  }

  /** As many batches wait in Redis as the workers hold. */
  get capacity(): number {
    return 2 * this.attendance.slots + 4;
  }

  async run(items: Item[]): Promise<Line[]> {
    while (this.trial) await this.trial;
    return (await this.submit(items)) ?? this.tryAlone(items);
  }

  /** Rejects what is not answered, and removes the run from Redis. If Redis is away, the workers do that later. */
  close(): Promise<void> {
    this.fail(new Error('the run has been stopped'));
    this.closing ??= Promise.race([this.withdraw(), sleep(MILLISECONDS.cleaning, undefined, { ref: false })])
      .catch(() => {})
      .finally(() => this.store.redis.disconnect());
    return this.closing;
  }

  /** All that a dying worker held is under suspicion, so each record is tried while the run has no other out. */
  private tryAlone(items: Item[]): Promise<Line[]> {
    const verdicts = Promise.resolve(this.trial).then(async () => {
      await Promise.all([...this.outstanding.values()].map(({ outcome }) => outcome));
      const problem = { kind: 'internal', message: 'each worker that took this record died' } as const;
      const lines: Line[] = [];
      for (const item of items)
        lines.push(...((await this.submit([item])) ?? [failedLine(this.offer.job, item, problem)]));
      return lines;
    });
    const trial: Promise<unknown> = verdicts
      .catch(() => {})
      .then(() => {
        if (this.trial === trial) this.trial = undefined;
      });
    this.trial = trial;
    return verdicts;
  }

  private submit(items: Item[]): Promise<Line[] | undefined> {
    if (this.failure) return Promise.reject(this.failure);
    const batch = { isSent: false } as Outstanding;
    batch.outcome = new Promise((resolve, reject) => Object.assign(batch, { resolve, reject }));
    // BullMQ refuses an id that is a number or holds a colon.
    this.outstanding.set(`batch-${this.batches++}`, batch);
    pack(items).then((data) => Object.assign(batch, { data }), batch.reject);
    return batch.outcome;
  }

  private settle(id: string, lines: Line[] | undefined): void {
    this.outstanding.get(id)?.resolve(lines);
    this.outstanding.delete(id);
  }

  private fail(error: Error): void {
    this.failure ??= error;
    for (const { reject } of this.outstanding.values()) reject(this.failure);
    this.outstanding.clear();
  }

  private async poll(): Promise<void> {
    let reviewed = performance.now();
    while (!this.failure) {
      try {
        await this.collect();
        if (performance.now() - reviewed > MILLISECONDS.review) {
          await this.review();
          reviewed = performance.now();
        }
        await this.send();
        this.endure(this.outstanding.size > 0 && this.attendance.slots === 0 ? this.noWorker() : undefined);
      } catch (error) {
        this.endure(this.store.explain(error));
      }
      await sleep(MILLISECONDS.poll);
    }
  }

  private async collect(): Promise<void> {
    const { redis } = this.store;
    const texts = await redis.lrange(this.keys.answers, 0, -1);
    if (texts.length === 0) return;
    // A batch may be answered twice, by a worker that was only slow or a Redis that went back in time.
    for (const { batch, lines } of texts.map((text): Answer => JSON.parse(text))) this.settle(batch, lines);
    await redis.ltrim(this.keys.answers, texts.length, -1);
  }

  private async send(): Promise<void> {
    const ready = [...this.outstanding].filter(([, { data, isSent }]) => data && !isSent);
    if (ready.length === 0) return;
    // Adding an id that is there already does nothing.
    const jobs = ready.map(([jobId, { data }]) => ({ name: 'batch', data, opts: { jobId, removeOnComplete: true } }));
    await this.queue.addBulk(jobs);
    for (const [, batch] of ready) batch.isSent = true;
  }

  /** Renews the lease, and mends whatever a restart of Redis or a death has done. */
  private async review(): Promise<void> {
    const { redis } = this.store;
    await redis.set(this.keys.offer, JSON.stringify(this.offer), 'EX', this.offer.lease);
    await redis.sadd(RUNS, this.id);
    for (const run of (await this.store.runs()).dead) await this.store.remove(run);
    // Removing a queue starts by pausing it, and this one may have been taken for dead.
    if (await this.queue.isPaused()) await this.queue.resume();

    const silent = this.attendance.update(await redis.hgetall(this.keys.workers));
    if (silent.length > 0) await redis.hdel(this.keys.workers, ...silent);

    const sent = [...this.outstanding].filter(([, { isSent }]) => isSent);
    const exists = await Promise.all(sent.map(([id]) => redis.exists(this.queue.toKey(id))));
    const failed = await this.queue.getFailed();
    // A worker answers before its job goes, so what is then neither there nor answered is lost.
    await this.collect();
    for (const [index, [, batch]] of sent.entries()) batch.isSent = exists[index] === 1;
    for (const { id = '', failedReason } of failed) {
      if (failedReason !== STALLED) this.fail(new InputError(`a worker cannot go on: ${failedReason}`));
      this.settle(id, undefined);
      await this.queue.remove(id);
    }
  }

  private noWorker(): string {
    const { objection } = this.attendance;
    return objection
      ? `no worker at ${this.store.name} takes this run: ${objection}`
      : `no worker is at ${this.store.name}; start one with \`solassay worker --queue URL\``;
  }

  /** `trouble` is what keeps the run from going on, if anything does. */
  private endure(trouble: string | undefined): void {
    if (this.failure) return;
    if (trouble === undefined) {
      if (this.lack?.isTold) this.onNotice('the run goes on');
      this.lack = undefined;
      return;
    }
    this.lack ??= { since: performance.now(), isTold: false };
    const waited = performance.now() - this.lack.since;
    if (waited > this.waitSeconds * 1000) this.fail(new InputError(`gave up after ${this.waitSeconds} s: ${trouble}`));
    else if (waited > MILLISECONDS.beforeNotice && !this.lack.isTold) {
      this.lack.isTold = true;
      this.onNotice(`waiting for up to ${this.waitSeconds} s: ${trouble}`);
    }
  }

  private async withdraw(): Promise<void> {
    await this.loop;
    const { redis } = this.store;
    await redis.set(this.keys.offer, ENDING, 'EX', this.offer.lease + MILLISECONDS.cleaning / 1000);
    // Until a worker has left, BullMQ makes keys for it.
    const deadline = performance.now() + MILLISECONDS.farewell;
    while (performance.now() < deadline && (await redis.exists(this.keys.workers))) await sleep(MILLISECONDS.poll);
    await this.store.remove(this.id);
    await this.queue.close();
  }
}
