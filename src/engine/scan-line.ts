import type { CheckResult } from '../core/result.ts';
import type { RecordId } from './corpus/items.ts';
import type { Line } from './corpus/job.ts';
import { countBySeverity, type SeverityCounts } from './results.ts';
import { type QueueEntry, riskiestOf } from './risk-bands.ts';

/** What each line of a scan's output holds. A record without an `id` is named `file:line`. */
export interface ScanResult extends CheckResult {
  id: RecordId;
}

export interface ScanLine extends Line {
  findings: SeverityCounts;
  risk?: QueueEntry;
}

export function toScanLine(id: RecordId, result: CheckResult): ScanLine {
  const line: ScanResult = { id, ...result };
  return summarised(line, `${JSON.stringify(line)}\n`);
}

export function readScanLine(text: string): ScanLine {
  return summarised(JSON.parse(text), text);
}

function summarised(result: ScanResult, text: string): ScanLine {
  const riskiest = riskiestOf(result);
  const risk = riskiest && { id: result.id, ...riskiest };
  return { text, status: result.status, findings: countBySeverity(result), risk };
}
