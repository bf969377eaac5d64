import { hash } from 'node:crypto';
import { basename } from 'node:path';
import { pathToFileURL } from 'node:url';
import { deserialize, serialize } from 'node:v8';
import { describeError } from '../../core/errors.ts';
import { mapInOrder } from '../../engine/ordered-pool.ts';
import { hashWorker, workerPath } from '../../engine/worker-path.ts';
import { Cache } from '../cache.ts';
import { hashFile, parseTrainingRecord, readRecords } from '../records.ts';
import type { Example } from './examples.ts';
import { readLabels } from './labels.ts';
import type { Job, Outcome } from './sample-worker.ts';

const BATCH_RECORDS = 8;
/** A killed run loses at most this many. */
const CHUNK_RECORDS = 125 * BATCH_RECORDS;

export interface DatasetOptions {
  /** The folder that keeps finished work. */
  cache: string;
  threads: number;
  log(line: string): void;
}

export interface Dataset {
  examples: Example[];
  /** The records that gave no features, counted by reason. */
  skipped: Record<string, number>;
  files: { name: string; sha256: string }[];
  /** Differs when the files or the program do. */
  key: string;
}

/** Keeps any plain data, typed arrays included. */
export class Store {
  private readonly cache: Cache;

  constructor({ cache, log }: Pick<DatasetOptions, 'cache' | 'log'>, key: unknown) {
    this.cache = new Cache(cache, { name: 'gdsan-cache', version: 1 }, JSON.stringify(key), log);
  }

  read<Value>(name: string): Value | undefined {
    const stored = this.cache.read<{ metadata: null; arrays: { bytes: Uint8Array } }>(name);
    return stored && deserialize(stored.arrays.bytes);
  }

  write<Value>(name: string, value: Value): Value {
    this.cache.write(name, { metadata: null, arrays: { bytes: serialize(value) } });
    return value;
  }

  once<Value>(name: string, make: () => Value): Value {
    return this.read<Value>(name) ?? this.write(name, make());
  }
}

export async function buildDataset(paths: readonly string[], options: DatasetOptions): Promise<Dataset> {
  const files = [];
  for (const path of paths) files.push({ name: basename(path), sha256: await hashFile(path) });
  const worker = workerPath('gdsan-sample-worker');
  const key = hash('sha256', JSON.stringify([files, hashWorker(worker)]));
  const store = new Store(options, key);
  const outcomes: Outcome[] = [];
  const nameOf = (start: number) => `gdsan-examples-${start / CHUNK_RECORDS}`;
  for (let chunk = store.read<Outcome[]>(nameOf(0)); chunk; chunk = store.read(nameOf(outcomes.length))) {
    outcomes.push(...chunk);
    if (chunk.length < CHUNK_RECORDS) return { ...gather(outcomes), files, key };
  }

  const outputs = mapInOrder<Job, Outcome>(readJobs(paths, outcomes.length), {
    worker: pathToFileURL(worker),
    options: {},
    threads: options.threads,
    heapMebibytes: 4096,
    onCrash: (_, error) => ({ reason: `internal error: ${describeError(error)}` }),
  });
  let saved = outcomes.length;
  for await (const batch of outputs) {
    if (outcomes.push(...batch) < saved + CHUNK_RECORDS) continue;
    store.write(nameOf(saved), outcomes.slice(saved));
    saved = outcomes.length;
    options.log(`Analysed ${saved} records.`);
  }
  store.write(nameOf(saved), outcomes.slice(saved));
  return { ...gather(outcomes), files, key };
}

async function* readJobs(files: readonly string[], first: number): AsyncGenerator<Job[]> {
  let batch: Job[] = [];
  for await (const { record: index, place, bytes } of readRecords(files)) {
    if (index < first) continue;
    const { value, record, family } = parseTrainingRecord(bytes, place);
    const labels = readLabels(value, place);
    const remappings = [...(record.remappings ?? []), ...labels.remappings];
    if (batch.push({ record: { ...record, remappings }, family, labels }) < BATCH_RECORDS) continue;
    yield batch;
    batch = [];
  }
  if (batch.length > 0) yield batch;
}

/**
 * Families of a corpus and of a labelled set are unrelated, and libraries stand in many families. So of the unlabelled
 * contracts, one with the features of a labelled one or of an earlier one is left out, unless it has a twin.
 */
export function gather(outcomes: readonly Outcome[]): Pick<Dataset, 'examples' | 'skipped'> {
  const skipped: Dataset['skipped'] = {};
  for (const outcome of outcomes) if ('reason' in outcome) skipped[outcome.reason] = (skipped[outcome.reason] ?? 0) + 1;
  const all = outcomes.flatMap((outcome) => ('reason' in outcome ? [] : outcome));
  const key = ({ structure, opcodes }: Example) => (structure ?? opcodes?.metrics)?.join();
  const seen = new Set(all.filter(({ labeller }) => labeller === 'people').map(key));
  const isNew = (example: Example) => seen.size < seen.add(key(example)).size;
  return {
    examples: all.filter((example) => example.labeller !== 'nobody' || isNew(example) || example.pair),
    skipped,
  };
}
