import { hash } from 'node:crypto';
import { join } from 'node:path';
import { loadRules } from '../rules/load.ts';
import type { Rule } from '../rules/rule.ts';
import { checkRecord } from './check-record.ts';
import { guardProcess } from './corpus/guard.ts';
import { type Item, placed, readItem } from './corpus/items.ts';
import type { LocalFiles, ScanTask } from './corpus/job.ts';
import { checkRecordDeep } from './lazy.ts';
import { failedResult } from './results.ts';
import { type ScanLine, toScanLine } from './scan-line.ts';

guardProcess();

let rules: Promise<Rule[]> | undefined;

export default async function scanBatch(batch: { items: Item[]; options: ScanTask & LocalFiles }): Promise<ScanLine[]> {
  const { models, info, riskWeights, gasWeights, ruleModules = [], deep, emitTests: folder } = batch.options;
  rules ??= loadRules(ruleModules);
  const options = { models, info, riskWeights, gasWeights, rules: await rules };
  const lines: ScanLine[] = [];
  for (const item of batch.items) {
    const { id, record, problem } = readItem(item);
    const emitTests = folder === undefined ? undefined : join(folder, folderName(`${id}`));
    const result = problem
      ? failedResult([problem])
      : deep
        ? await checkRecordDeep(record as object, { ...options, ...deep, emitTests })
        : checkRecord(record as object, options);
    const line = toScanLine(
      id,
      result.status === 'failed' ? { ...result, problems: placed(result.problems, item) } : result,
    );
    lines.push(deep ? { ...line, residentBytes: process.memoryUsage.rss() } : line);
  }
  return lines;
}

/** An id is a name, and never a place to write. */
function folderName(id: string): string {
  return /^\w[\w-]{0,99}$/.test(id) ? id : hash('sha256', id).slice(0, 16);
}
