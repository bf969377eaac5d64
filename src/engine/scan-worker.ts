import { hash } from 'node:crypto';
import { join } from 'node:path';
import { loadRules } from '../rules/load.ts';
import type { Rule } from '../rules/rule.ts';
import { type AnalysisOptions, checkRecord } from './check-record.ts';
import type { DeepOptions } from './deep.ts';
import { checkRecordDeep } from './lazy.ts';
import { failedResult } from './results.ts';
import { placed, readItem, type ScanItem, type ScanLine, toScanLine } from './scan-line.ts';

interface Batch {
  items: ScanItem[];
  options: AnalysisOptions & { ruleModules: string[]; deep: DeepOptions | undefined };
}

let rules: Promise<Rule[]> | undefined;

export default async function scanBatch({ items, options: given }: Batch): Promise<ScanLine[]> {
  rules ??= loadRules(given.ruleModules);
  const options = { ...given, rules: await rules };
  const { deep } = given;
  const lines: ScanLine[] = [];
  for (const item of items) {
    const { id, record, problem } = readItem(item);
    const emitTests = deep?.emitTests === undefined ? undefined : join(deep.emitTests, folderName(`${id}`));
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
