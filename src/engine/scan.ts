import { accessSync, constants, createWriteStream, statSync, writeFileSync } from 'node:fs';
import { availableParallelism } from 'node:os';
import { resolve } from 'node:path';
import type { Writable } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import { describeError, InputError } from '../core/errors.ts';
import { type CheckResult, RISK_THRESHOLD, SEVERITIES } from '../core/result.ts';
import { readRecordLines } from '../project/corpus.ts';
import type { AnalysisOptions } from './check-record.ts';
import type { DeepOptions } from './deep.ts';
import { refuseToOverwrite } from './output-file.ts';
import { countBySeverity, failedResult, type SeverityCounts } from './results.ts';
import type { BandCounts, QueueEntry } from './risk-bands.ts';
import { recoverId, type ScanItem, type ScanLine, toScanLine } from './scan-line.ts';

export interface ScanOptions extends Omit<AnalysisOptions, 'rules'> {
  /** A file to write, or a stream, which is left open. */
  out: string | Writable;
  /** A file for the records whose risk score is above 0.5: one line each, riskiest first. */
  riskiest?: string;
  /** By default, one for each core. */
  threads?: number;
  /** Modules with rules to run beside the built-in ones. Each thread loads them. */
  ruleModules?: readonly string[];
  /** Makes each check a deep one. Each record's tests go into a folder of its own. */
  deep?: DeepOptions;
  onProgress?: (progress: ScanProgress) => void;
}

export interface ScanProgress {
  records: number;
  /** The share of the input files that has been read, from 0 to 1. */
  share: number;
}

export interface ScanSummary {
  records: number;
  statuses: Record<CheckResult['status'], number>;
  findings: SeverityCounts;
  /** Records, by the score of their riskiest contract. */
  bands: BandCounts;
  highestRisk: number;
}

/** The EVM never gives memory back, so a worker that has grown past this is replaced. */
export const WORKER_BYTES = 1.5 * 2 ** 30;
const BATCH_BYTES = 2 ** 18;
const BATCH_RECORDS = 32;

/**
 * Checks every record of `.jsonl`, `.jsonl.gz` or `.jsonl.br` files, and writes one result a line in the same order.
 * A broken record fails alone. Rejects, before anything is written, if an input is missing or is the output.
 */
export async function scan(files: readonly string[], options: ScanOptions): Promise<ScanSummary> {
  const { out, riskiest, models, info, riskWeights, ruleModules = [], deep, onProgress } = options;
  const { batches, threads, share } = openCorpus(files, options, deep ? 1 : BATCH_RECORDS);

  // A faulty module would otherwise fail every record.
  if (ruleModules.length > 0) await (await import('../rules/load.ts')).loadRules(ruleModules);
  if (riskWeights !== undefined) (await import('../models/gdsan/load.ts')).riskModelAt(riskWeights);
  if (riskiest !== undefined) {
    refuseToOverwrite(riskiest, typeof out === 'string' ? [...files, out] : files);
    if (typeof out === 'string' && resolve(out) === resolve(riskiest))
      throw new InputError('the riskiest records and the results need two files');
    writeFileSync(riskiest, '');
  }

  const { mapInOrder } = await import('./ordered-pool.ts');
  const outputs = mapInOrder<ScanItem, ScanLine>(batches, {
    worker: new URL('./scan-worker.js', import.meta.url),
    options: { models, info, riskWeights, ruleModules, deep },
    threads,
    heapMebibytes: 4096,
    ...(deep && { isSpent: ({ residentBytes = 0 }) => residentBytes > WORKER_BYTES }),
    onCrash(item, error) {
      const message = `the analysis stopped its thread: ${describeError(error)}`;
      return toScanLine(
        recoverId(item),
        failedResult([{ kind: 'internal', message, file: item.file, line: item.line }]),
      );
    },
  });

  const summary = {
    records: 0,
    statuses: { ok: 0, partial: 0, failed: 0 },
    findings: countBySeverity({ findings: [] }),
    bands: { high: 0, elevated: 0, moderate: 0, low: 0 },
    highestRisk: 0,
  };
  const queued: QueueEntry[] = [];
  async function* text() {
    for await (const lines of outputs) {
      for (const { status, findings, risk } of lines) {
        summary.records += 1;
        summary.statuses[status] += 1;
        for (const severity of SEVERITIES) summary.findings[severity] += findings[severity];
        if (!risk) continue;
        summary.bands[risk.band] += 1;
        summary.highestRisk = Math.max(summary.highestRisk, risk.score);
        if (riskiest !== undefined && risk.score > RISK_THRESHOLD) queued.push(risk);
      }
      onProgress?.({ records: summary.records, share: share() });
      yield lines.map((line) => line.text).join('');
    }
  }
  if (typeof out !== 'string') await pipeline(text, out, { end: false });
  else {
    await pipeline(text, createWriteStream(out)).catch((error) => {
      throw new InputError(`cannot write ${out}: ${describeError(error)}`, { cause: error });
    });
  }
  queued.sort((first, second) => second.score - first.score);
  if (riskiest !== undefined)
    await pipeline(
      queued.map((entry) => `${JSON.stringify(entry)}\n`),
      createWriteStream(riskiest),
    );
  return summary;
}

/** Checks a job over a corpus before anything is written. `share` tells how much of the input has been read. */
export function openCorpus(
  files: readonly string[],
  { out, threads = availableParallelism() }: Pick<ScanOptions, 'out' | 'threads'>,
  batchRecords: number,
): { batches: AsyncGenerator<ScanItem[]>; threads: number; share(): number } {
  if (!Number.isInteger(threads) || threads < 1) throw new InputError('threads must be a whole number from 1 up');
  const totalBytes = files.reduce((sum, file) => sum + inputSize(file), 0);
  if (typeof out === 'string') refuseToOverwrite(out, files);
  let bytesRead = 0;
  const batches = readBatches(files, batchRecords, (bytes) => {
    bytesRead += bytes;
  });
  return { batches, threads, share: () => Math.min(1, bytesRead / (totalBytes || 1)) };
}

function inputSize(file: string): number {
  try {
    accessSync(file, constants.R_OK);
    const stats = statSync(file);
    if (stats.isDirectory()) throw new Error('it is a folder');
    return stats.size;
  } catch (error) {
    throw new InputError(`cannot read ${file}: ${describeError(error)}`, { cause: error });
  }
}

async function* readBatches(
  files: readonly string[],
  batchRecords: number,
  onRead: (bytes: number) => void,
): AsyncGenerator<ScanItem[]> {
  let batch: ScanItem[] = [];
  let bytes = 0;
  for (const file of files) {
    let isEmpty = true;
    for await (const line of readRecordLines(file, onRead)) {
      isEmpty = false;
      batch.push({ file, ...line });
      bytes += line.problem ? 0 : line.bytes.length;
      if (bytes < BATCH_BYTES && batch.length < batchRecords) continue;
      yield batch;
      batch = [];
      bytes = 0;
    }
    if (isEmpty) batch.push({ file, line: 1, problem: { kind: 'input', message: 'holds no records', file, line: 1 } });
  }
  if (batch.length > 0) yield batch;
}
