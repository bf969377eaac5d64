import { createWriteStream, statSync } from 'node:fs';
import { availableParallelism } from 'node:os';
import type { Writable } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import { describeError, InputError } from '../../core/errors.ts';
import { inOrder, type Runner } from '../ordered-pool.ts';
import { loadCoordinator } from '../queue/load.ts';
import { type Identity, identify } from './identity.ts';
import { type Item, openCorpus } from './items.ts';
import { type Job, type Line, type LocalFiles, runsContracts, type Task } from './job.ts';
import { type CorpusOptions, type CorpusSummary, checkCounts } from './options.ts';
import { openProcesses } from './processes.ts';
import { digestOf, ResultFile } from './result-file.ts';

export interface CorpusRun<Made extends Line> extends CorpusOptions {
  out: string | Writable;
  task: Task;
  files: LocalFiles;
  /** Makes a line again from its text, which an earlier run wrote. */
  revive(text: string): Made;
  /** Sees every line of the output in order, also those of an earlier run. */
  onLine?(line: Made): void;
  /** Runs after the last line, and before the output is complete. */
  onEnd?(): void;
}

type Workers = Runner<Item[], Line[]> & { close(): Promise<void> };

const BATCH_BYTES = 2 ** 19;
const BATCH_RECORDS = 32;
/** Finished batches wait in memory behind a slow one, so that it does not hold up the other workers at once. */
const BACKLOG = { perBatchRunning: 64, most: 4096 };

/** Does a task for every record, here or through a queue, and writes one line for each in the same order. */
export async function runCorpus<Made extends Line>(
  inputs: readonly string[],
  run: CorpusRun<Made>,
): Promise<CorpusSummary> {
  const { out, task, threads, memoryLimit = 4096, timeLimit = runsContracts(task) ? 1800 : 60, signal } = run;
  checkCounts({ threads, memoryLimit, timeLimit, wait: run.wait, lease: run.lease });
  const job = { ...task, timeLimit, memoryLimit };
  const corpus = openCorpus(inputs);
  const identity = await identify(job, run.files);
  const origin = { ...job, ...identity, emitTests: run.files.emitTests };
  const file = isFile(out) ? new ResultFile(out, origin, inputs, run.overwrite ?? false) : undefined;

  const summary = { records: 0, resumed: 0, statuses: { ok: 0, partial: 0, failed: 0 } };
  const count = (line: Made) => {
    signal?.throwIfAborted();
    summary.records += 1;
    summary.statuses[line.status] += 1;
    run.onLine?.(line);
    run.onProgress?.({ records: summary.records, share: corpus.share() });
  };

  const workers = await openWorkers(job, identity, run);
  const stop = () => void workers.close();
  signal?.addEventListener('abort', stop);
  try {
    const first = await file?.skipFinished(corpus.items, (text) => count(run.revive(text)));
    summary.resumed = summary.records;
    signal?.throwIfAborted();
    file?.begin(first !== undefined);

    const runner = {
      run: async (items: Item[]) => ({ digests: file ? items.map(digestOf) : [], lines: await workers.run(items) }),
      get capacity() {
        return workers.capacity;
      },
    };
    const batches = inBatches(first, corpus.items, runsContracts(job) ? 1 : BATCH_RECORDS);
    const outputs = inOrder(batches, runner, () => Math.min(BACKLOG.most, BACKLOG.perBatchRunning * workers.capacity));
    async function* texts() {
      for await (const { lines, digests } of outputs) {
        for (const line of lines) count(line as Made);
        yield { lines: lines.map(({ text }) => text), digests };
      }
    }
    if (file) for await (const { lines, digests } of texts()) file.append(lines, digests);
    else await stream(texts(), out);
    run.onEnd?.();
    file?.finish();
    return summary;
  } catch (error) {
    signal?.throwIfAborted();
    throw error;
  } finally {
    signal?.removeEventListener('abort', stop);
    file?.close();
    await Promise.all([workers.close(), corpus.items.return(undefined)]);
  }
}

/** A device or a pipe is written like a stream. */
function isFile(out: string | Writable): out is string {
  return typeof out === 'string' && (statSync(out, { throwIfNoEntry: false })?.isFile() ?? true);
}

async function openWorkers(job: Job, identity: Identity, run: CorpusRun<Line>): Promise<Workers> {
  const { queue, threads, files } = run;
  if (queue === undefined) return openProcesses(job, files, threads ?? availableParallelism());
  if (threads !== undefined) throw new InputError('with --queue the workers do the work: give --threads to them');
  if (files.emitTests !== undefined) {
    throw new InputError('--emit-tests cannot go with --queue, since a worker writes no file that a run names');
  }
  return (await loadCoordinator()).open(job, identity, { ...run, queue });
}

async function* inBatches(first: Item | undefined, rest: AsyncIterable<Item>, most: number): AsyncGenerator<Item[]> {
  let batch: Item[] = [];
  let bytes = 0;
  for (const items of [first ? [first] : [], rest]) {
    for await (const item of items) {
      batch.push(item);
      bytes += item.bytes?.length ?? 0;
      if (bytes < BATCH_BYTES && batch.length < most) continue;
      yield batch;
      batch = [];
      bytes = 0;
    }
  }
  if (batch.length > 0) yield batch;
}

async function stream(batches: AsyncIterable<{ lines: string[] }>, out: string | Writable): Promise<void> {
  async function* text() {
    for await (const { lines } of batches) yield lines.join('');
  }
  const isPath = typeof out === 'string';
  await pipeline(text, isPath ? createWriteStream(out) : out, { end: isPath }).catch((error) => {
    if (!isPath || !('syscall' in error)) throw error;
    throw new InputError(`cannot write ${out}: ${describeError(error)}`, { cause: error });
  });
}
