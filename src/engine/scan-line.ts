import { describeError } from '../core/errors.ts';
import type { CheckResult, Problem } from '../core/result.ts';
import { parseRecordLine } from '../project/corpus.ts';
import { isObject } from '../project/json.ts';
import { countBySeverity, type SeverityCounts } from './results.ts';
import { type QueueEntry, riskiestOf } from './risk-bands.ts';

/** One line of a scan's input, as a worker receives it. */
export type ScanItem = { file: string; line: number } & (
  | { bytes: Uint8Array; problem?: undefined }
  | { bytes?: undefined; problem: Problem }
);

/** What each line of a scan's output holds. A record without an `id` is named `file:line`. */
export interface ScanResult extends CheckResult {
  id: string | number;
}

/** One line of output, already as text so that the main thread only counts and writes. */
export interface ScanLine {
  text: string;
  status: CheckResult['status'];
  findings: SeverityCounts;
  /** The size of the worker's process, in a deep scan. */
  residentBytes?: number;
  risk?: QueueEntry;
}

export function toScanLine(id: ScanResult['id'], result: CheckResult): ScanLine {
  const line: ScanResult = { id, ...result };
  const riskiest = riskiestOf(result);
  return {
    risk: riskiest && { id, ...riskiest },
    text: `${JSON.stringify(line)}\n`,
    status: result.status,
    findings: countBySeverity(result),
  };
}

/** The record on a line, or why there is none. Its shape is still to be checked. */
export function readItem(item: ScanItem): { id: ScanResult['id']; record?: unknown; problem?: Problem } {
  if (item.problem) return { id: recoverId(item), problem: item.problem };
  try {
    const record = parseRecordLine(item.bytes);
    const id = isObject(record) ? record.id : undefined;
    return { id: typeof id === 'string' || typeof id === 'number' ? id : `${item.file}:${item.line}`, record };
  } catch (error) {
    return { id: recoverId(item), problem: { kind: 'input', message: `not valid JSON: ${describeError(error)}` } };
  }
}

/** A fault of the record as a whole lies on its line of the input. */
export function placed(problems: Problem[], { file, line }: ScanItem): Problem[] {
  return problems.map((problem) => (problem.file ? problem : { ...problem, file, line }));
}

/** The id of a record that cannot be parsed, where its text starts with one. */
export function recoverId({ file, line, bytes }: ScanItem): string {
  const start = new TextDecoder().decode(bytes?.subarray(0, 1024));
  return /^\s*\{\s*"id"\s*:\s*"([^"\\]*)"/.exec(start)?.[1] ?? `${file}:${line}`;
}
