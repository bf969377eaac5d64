import { mkdtempSync, realpathSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { Worker } from 'node:worker_threads';
import { build } from 'esbuild';
import type { TargetName } from './shares.ts';

/** Input `index` of a target depends on nothing but the seed, the seed files and that number. */
export interface Job {
  name: TargetName;
  seed: number;
  from: number;
  to: number;
  /** Run this input in place of a made one. */
  given?: string;
  /** Only make the input. */
  isDry?: boolean;
}

export interface Failure extends Pick<Job, 'name' | 'seed'> {
  index: number;
  error: string;
  input: string;
  /** Whether a crash of this kind was seen before. Only the first is shrunk. */
  isRepeat?: boolean;
  shrunk?: string;
}

export type Message = { failure?: Failure; input?: string };

export interface FuzzerOptions {
  seeds?: string[];
  /** One input that takes longer than this, in the process's CPU time or ten times that on the clock, has hung. */
  hangSeconds?: number;
  worker?: string;
}

/** A bundle finds the weights and kernels from one folder below the package's root. */
export const WORK_FOLDER = join(import.meta.dirname, '../../.cache');

export function cpuSeconds(): number {
  const { user, system } = process.cpuUsage();
  return (user + system) / 1e6;
}

/** Runs inputs in one warm thread, and starts another if an input hangs or takes all of its memory. */
export class Fuzzer {
  private readonly folder = realpathSync(mkdtempSync(join(tmpdir(), 'solassay-fuzz-')));
  private readonly bundle = join(WORK_FOLDER, `fuzz-worker-${process.pid}.mjs`);
  /** Runs begun, the present input's index, and inputs accepted. */
  private readonly counters = new Int32Array(new SharedArrayBuffer(12));
  private worker: Worker | undefined;

  private constructor(private readonly options: FuzzerOptions) {}

  static async start(options: FuzzerOptions = {}): Promise<Fuzzer> {
    const fuzzer = new Fuzzer(options);
    const entryPoints = [options.worker ?? join(import.meta.dirname, 'worker.ts')];
    await build({
      entryPoints,
      outfile: fuzzer.bundle,
      bundle: true,
      format: 'esm',
      platform: 'node',
      packages: 'external',
    });
    return fuzzer;
  }

  async run(job: Job): Promise<{ accepted: number; failures: Failure[] }> {
    const failures: Failure[] = [];
    this.counters[2] = 0;
    for (let { from } = job; from < job.to; ) {
      this.counters[1] = -1;
      const error = await this.send({ ...job, from }, ({ failure }) => failure && failures.push(failure));
      if (error === undefined) break;
      const index = this.counters[1];
      if (index < 0) throw new Error(`the fuzzer did not start: ${error}`);
      let input = '';
      await this.send({ ...job, from: index, isDry: true }, (message) => (input = message.input));
      failures.push({ name: job.name, seed: job.seed, index, error, input });
      from = index + 1;
    }
    return { accepted: this.counters[2], failures };
  }

  async stop(): Promise<void> {
    await this.worker?.terminate();
    for (const path of [this.folder, this.bundle]) rmSync(path, { recursive: true, force: true });
  }

  /** Resolves to why the thread was lost, if it was. */
  private async send(job: Job, onMessage: (message: Message) => unknown): Promise<string | undefined> {
    const { seeds = [], hangSeconds = 5 } = this.options;
    const workerData = { folder: this.folder, seeds, counters: this.counters };
    // The stack is no larger than that of the main thread, where `check` runs.
    const resourceLimits = { maxOldGenerationSizeMb: 512, maxYoungGenerationSizeMb: 64, stackSizeMb: 1.1 };
    this.worker ??= new Worker(this.bundle, { workerData, resourceLimits, execArgv: [] });
    const { worker } = this;
    let watchdog: NodeJS.Timeout;
    const loss = await new Promise<string | undefined>((resolve) => {
      const look = () => ({ runs: Atomics.load(this.counters, 0), cpu: cpuSeconds(), time: performance.now() / 1000 });
      let last = look();
      watchdog = setInterval(() => {
        const now = look();
        if (now.runs !== last.runs) last = now;
        else if (now.cpu - last.cpu > hangSeconds || now.time - last.time > 10 * hangSeconds)
          resolve(`no answer after ${hangSeconds} s`);
      }, 200);
      worker.on('error', (error) => resolve(String(error.stack)));
      worker.on('message', (message: Message) => {
        onMessage(message);
        if (!message.failure) resolve(undefined);
      });
      worker.postMessage(job);
    });
    clearInterval(watchdog);
    worker.removeAllListeners('message').removeAllListeners('error');
    if (loss !== undefined) {
      this.worker = undefined;
      await worker.terminate();
    }
    return loss;
  }
}
