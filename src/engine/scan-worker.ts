import { describeError } from '../core/errors.ts';
import type { CheckResult, Problem } from '../core/result.ts';
import { parseRecordLine } from '../project/corpus.ts';
import { isObject } from '../project/json.ts';
import { loadRules } from '../rules/load.ts';
import type { Rule } from '../rules/rule.ts';
import { type AnalysisOptions, checkRecord } from './check-record.ts';
import { failedResult } from './results.ts';
import { recoverId, type ScanItem, type ScanLine, toScanLine } from './scan-line.ts';

interface Batch {
  items: ScanItem[];
  options: AnalysisOptions & { ruleModules: string[] };
}

let rules: Promise<Rule[]> | undefined;

export default async function scanBatch({ items, options: given }: Batch): Promise<ScanLine[]> {
  rules ??= loadRules(given.ruleModules);
  const options = { ...given, rules: await rules };
  return items.map((item) => {
    if (item.problem) return toScanLine(recoverId(item), failedResult([item.problem]));
    let record: unknown;
    try {
      record = parseRecordLine(item.bytes);
    } catch (error) {
      const problem: Problem = { kind: 'input', message: `not valid JSON: ${describeError(error)}` };
      return toScanLine(recoverId(item), placed(failedResult([problem]), item));
    }
    const id = isObject(record) ? record.id : undefined;
    const hasId = typeof id === 'string' || typeof id === 'number';
    // The record's shape is checked there.
    return toScanLine(hasId ? id : `${item.file}:${item.line}`, placed(checkRecord(record as object, options), item));
  });
}

/** A fault of the record as a whole lies on its line of the input. */
function placed(result: CheckResult, { file, line }: ScanItem): CheckResult {
  if (result.status !== 'failed') return result;
  return {
    ...result,
    problems: result.problems.map((problem) => (problem.file ? problem : { ...problem, file, line })),
  };
}
