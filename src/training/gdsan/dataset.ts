import { pathToFileURL } from 'node:url';
import { describeError } from '../../core/errors.ts';
import { deriveSeed } from '../../core/random.ts';
import { mapInOrder } from '../../engine/ordered-pool.ts';
import { parseTrainingRecord, readRecords } from '../records.ts';
import { partOf } from '../split.ts';
import { workerPath } from '../worker-path.ts';
import type { Example } from './examples.ts';
import { readLabels } from './labels.ts';
import type { Job, Outcome } from './sample-worker.ts';

const BATCH_RECORDS = 8;
const RECORDS_PER_LOG = 2000;

export interface DatasetOptions {
  seed: number;
  /** The share of the unlabelled families that is taken. */
  presumedShare: number;
  threads: number;
  log(line: string): void;
}

export interface Dataset {
  examples: Example[];
  /** The chosen records that gave no features, counted by reason. */
  skipped: Record<string, number>;
}

export async function buildDataset(files: readonly string[], options: DatasetOptions): Promise<Dataset> {
  const outputs = mapInOrder<Job, Outcome>(chooseRecords(files, options), {
    worker: pathToFileURL(workerPath('gdsan-sample-worker')),
    options: {},
    threads: options.threads,
    heapMebibytes: 4096,
    onCrash: (_, error) => ({ reason: `internal error: ${describeError(error)}` }),
  });
  const dataset: Dataset = { examples: [], skipped: {} };
  let count = 0;
  for await (const outcomes of outputs) {
    for (const outcome of outcomes) {
      if ('reason' in outcome) dataset.skipped[outcome.reason] = (dataset.skipped[outcome.reason] ?? 0) + 1;
      else dataset.examples.push(...outcome);
      if (++count % RECORDS_PER_LOG === 0) options.log(`Analysed ${count} records.`);
    }
  }
  return dataset;
}

/** Nothing is measured on labels that people did not make, so outside the training part those are not even analysed. */
async function* chooseRecords(
  files: readonly string[],
  { seed, presumedShare }: DatasetOptions,
): AsyncGenerator<Job[]> {
  const presumed = new Set<string>();
  let batch: Job[] = [];
  for await (const { place, bytes } of readRecords(files)) {
    const { value, record, family } = parseTrainingRecord(bytes, place);
    const { labeller, verdicts, mainFile, remappings } = readLabels(value, place);
    if (labeller !== 'people' && partOf(family, seed) !== 'train') continue;
    if (labeller === 'nobody') {
      if (presumed.has(family) || deriveSeed('presumed', seed, family) / 2 ** 32 >= presumedShare) continue;
      presumed.add(family);
    }
    batch.push({
      record: { ...record, remappings: [...(record.remappings ?? []), ...remappings] },
      mainFile,
      labels: { family, isRecent: Number(/0\.(\d+)/.exec(record.solc ?? '')?.[1]) >= 5, labeller, verdicts },
    });
    if (batch.length < BATCH_RECORDS) continue;
    yield batch;
    batch = [];
  }
  if (batch.length > 0) yield batch;
}
