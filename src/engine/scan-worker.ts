import { loadRules } from '../rules/load.ts';
import type { Rule } from '../rules/rule.ts';
import { type AnalysisOptions, checkRecord } from './check-record.ts';
import { failedResult } from './results.ts';
import { placed, readItem, type ScanItem, type ScanLine, toScanLine } from './scan-line.ts';

interface Batch {
  items: ScanItem[];
  options: AnalysisOptions & { ruleModules: string[] };
}

let rules: Promise<Rule[]> | undefined;

export default async function scanBatch({ items, options: given }: Batch): Promise<ScanLine[]> {
  rules ??= loadRules(given.ruleModules);
  const options = { ...given, rules: await rules };
  return items.map((item) => {
    const { id, record, problem } = readItem(item);
    const result = problem ? failedResult([problem]) : checkRecord(record as object, options);
    return toScanLine(id, result.status === 'failed' ? { ...result, problems: placed(result.problems, item) } : result);
  });
}
