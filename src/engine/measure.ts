import { DEFAULT_HARDFORK } from '../chain/evm/hardforks.ts';
import { describeError, InputError } from '../core/errors.ts';
import type { MeasureSettings } from '../core/measurement.ts';
import { type MeasuredLine, MeasurementFile, measuredLine } from './measure-output.ts';
import type { MeasureJob } from './measure-worker.ts';
import type { ProfileOptions } from './profile.ts';
import { openCorpus, type ScanOptions, type ScanSummary, WORKER_BYTES } from './scan.ts';
import { readItem, type ScanItem } from './scan-line.ts';

export interface MeasureOptions
  extends Pick<ScanOptions, 'threads' | 'onProgress'>,
    Pick<ProfileOptions, 'solc' | 'optimizerRuns' | 'offline' | 'hardfork' | 'seed' | 'effort' | 'sizes'> {
  /** If it holds the start of the same run, the rest is added. */
  out: string;
  /** `optimize` adds what rewrites would save. `profile` by default. */
  job?: MeasureSettings['job'];
  allow?: MeasureSettings['allow'];
}

export interface MeasureSummary extends Pick<ScanSummary, 'records' | 'statuses'> {
  /** How many of `records` an earlier run had finished. */
  resumed: number;
}

/** Compiles and runs every record of a corpus, and writes one measurement a line in the same order. */
export async function measure(files: readonly string[], options: MeasureOptions): Promise<MeasureSummary> {
  const { job = 'profile', solc, optimizerRuns, hardfork = DEFAULT_HARDFORK, seed, effort, sizes, allow } = options;
  if (allow && job !== 'optimize') throw new InputError('levels can be allowed only for the optimize job');
  const settings = { job, solc, optimizerRuns, hardfork, seed, effort, sizes, allow };
  const corpus = openCorpus(files, options, 1);
  const output = new MeasurementFile(options.out);
  try {
    const done = await output.finished(settings);
    const summary = { records: done.length, resumed: done.length, statuses: { ok: 0, partial: 0, failed: 0 } };
    for (const { status } of done) summary.statuses[status] += 1;

    async function* remaining(): AsyncGenerator<ScanItem[]> {
      let position = 0;
      for await (const batch of corpus.batches) {
        for (const item of batch) {
          const earlier = done[position++];
          if (!earlier) yield [item];
          else if (earlier.id !== readItem(item).id) throw output.refusal(`its line ${position} is of another record`);
        }
      }
      if (position < done.length) throw output.refusal('it holds more records than the input');
    }
    const { mapInOrder } = await import('./ordered-pool.ts');
    const outputs = mapInOrder<ScanItem, MeasuredLine>(remaining(), {
      worker: new URL('./measure-worker.js', import.meta.url),
      options: { settings, offline: options.offline } satisfies MeasureJob,
      threads: corpus.threads,
      heapMebibytes: 4096,
      isSpent: ({ residentBytes }) => residentBytes > WORKER_BYTES,
      onCrash(item, error) {
        const message = `measuring stopped its process: ${describeError(error)}`;
        const problem = { kind: 'internal', message, file: item.file, line: item.line } as const;
        return measuredLine(readItem(item).id, settings, { problems: [problem], contracts: [] });
      },
    });
    for await (const lines of outputs) {
      for (const { text, status } of lines) {
        output.append(text);
        summary.records += 1;
        summary.statuses[status] += 1;
      }
      options.onProgress?.({ records: summary.records, share: corpus.share() });
    }
    return summary;
  } finally {
    output.close();
  }
}
