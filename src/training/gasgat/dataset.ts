import { hash } from 'node:crypto';
import { basename } from 'node:path';
import { pathToFileURL } from 'node:url';
import { describeError, InputError } from '../../core/errors.ts';
import { mapInOrder } from '../../engine/ordered-pool.ts';
import { hashWorker, workerPath } from '../../engine/worker-path.ts';
import type { GraphTensors } from '../../graph/types.ts';
import { Cache } from '../cache.ts';
import { hashFile, readRecords } from '../records.ts';
import { fromColumns, type GraphColumns, toColumns } from './columns.ts';
import { type Selection, type SelectionOptions, selectRecords } from './selection.ts';

const FORMAT = { name: 'gasgat-data', version: 3 };
/** Records to a cache file, which is the most that a kill loses. */
const CHUNK_RECORDS = 1000;
const BATCH_RECORDS = 8;

export interface DatasetOptions extends SelectionOptions {
  cacheFolder: string;
  threads: number;
  log(line: string): void;
}

interface Analysed {
  contract: string;
  /** The sum of the weights of the gas rules' findings. */
  score: number;
  /** The lowest compiler that may build it. */
  release: number;
  /** Of its entry points. */
  signatures: string[];
  /** A loop reaches storage or makes calls in a function other than its own. */
  isIndirect: boolean;
}

export type Sample = Analysed & { id: string; family: string; graph: GraphTensors };

export interface Dataset {
  /** Changes with the files, the selection and the program. */
  key: string;
  files: { name: string; sha256: string }[];
  recordCount: number;
  samples: Sample[];
  /** The selected records that gave no graph, counted by reason. */
  skipped: Record<string, number>;
}

export type Outcome = (Analysed & { graph: GraphTensors }) | { reason: string };

interface Chunk {
  metadata: { kept: Omit<Sample, 'graph'>[]; reasons: string[] };
  arrays: GraphColumns;
}

/** The semantic graph and gas score of each selected record. */
export async function buildDataset(paths: readonly string[], options: DatasetOptions): Promise<Dataset> {
  const files = [];
  for (const path of paths) files.push({ name: basename(path), sha256: await hashFile(path) });
  const worker = workerPath('gasgat-sample-worker');
  const key = hash('sha256', JSON.stringify([files, options.wanted, options.limit, hashWorker(worker)]));
  const cache = new Cache(options.cacheFolder, FORMAT, key, options.log);

  let selection = cache.read<{ metadata: Selection; arrays: Record<string, never> }>('selection')?.metadata;
  if (!selection) {
    options.log('Reading the records.');
    selection = await selectRecords(paths, options);
    cache.write('selection', { metadata: selection, arrays: {} });
  }
  const { chosen, recordCount } = selection;

  const chunks: Chunk[] = [];
  const chunkName = () => `graphs-${chunks.length}`;
  while (chunks.length * CHUNK_RECORDS < chosen.length) {
    const chunk = cache.read<Chunk>(chunkName());
    if (!chunk) break;
    chunks.push(chunk);
  }

  const remaining = chosen.slice(chunks.length * CHUNK_RECORDS);
  if (remaining.length > 0) {
    const outputs = mapInOrder<Uint8Array, Outcome>(readBatches(paths, remaining), {
      worker: pathToFileURL(worker),
      options: {},
      threads: options.threads,
      heapMebibytes: 4096,
      onCrash: (_, error) => ({ reason: `internal error: ${describeError(error)}` }),
    });
    const pending: Outcome[] = [];
    for await (const outcomes of outputs) {
      pending.push(...outcomes);
      const start = chunks.length * CHUNK_RECORDS;
      const end = Math.min(start + CHUNK_RECORDS, chosen.length);
      if (start + pending.length < end) continue;
      const chunk = toChunk(chosen.slice(start, end), pending.splice(0));
      cache.write(chunkName(), chunk);
      chunks.push(chunk);
      options.log(`Analysed ${end} of ${chosen.length} records.`);
    }
  }

  const skipped: Record<string, number> = {};
  for (const reason of chunks.flatMap(({ metadata }) => metadata.reasons)) skipped[reason] = (skipped[reason] ?? 0) + 1;
  for (const [reason, count] of Object.entries(skipped)) options.log(`Left out ${count} of the records: ${reason}.`);
  const samples = chunks.flatMap(({ metadata, arrays }) =>
    fromColumns(arrays).flatMap((graph, index) => (metadata.kept[index] ? { ...metadata.kept[index], graph } : [])),
  );
  return { key, files, recordCount, samples, skipped };
}

/** A chunk is a whole number of these batches. */
async function* readBatches(paths: readonly string[], wanted: Selection['chosen']): AsyncGenerator<Uint8Array[]> {
  let batch: Uint8Array[] = [];
  let found = 0;
  for await (const { record, bytes } of readRecords(paths)) {
    if (record !== wanted[found]?.record) continue;
    batch.push(bytes);
    if (++found === wanted.length) return yield batch;
    if (batch.length < BATCH_RECORDS) continue;
    yield batch;
    batch = [];
  }
  throw new InputError('the files changed while they were being read');
}

function toChunk(records: Selection['chosen'], outcomes: Outcome[]): Chunk {
  const metadata: Chunk['metadata'] = { kept: [], reasons: [] };
  const graphs: GraphTensors[] = [];
  for (const [index, outcome] of outcomes.entries()) {
    if ('reason' in outcome) {
      metadata.reasons.push(outcome.reason);
    } else {
      const { graph, ...facts } = outcome;
      const { id = '', family = '' } = records[index] ?? {};
      metadata.kept.push({ ...facts, id, family });
      graphs.push(graph);
    }
  }
  return { metadata, arrays: toColumns(graphs) };
}
