import { bySeverity, type CheckResult, type Problem, RESULT_VERSION, type Severity } from '../core/result.ts';

export function failedResult(problems: Problem[]): CheckResult {
  return { version: RESULT_VERSION, status: 'failed', files: [], problems, findings: [], contracts: [] };
}

/** One result for several programs. It is `ok` only if every part is, and `failed` only if every part is. */
export function mergeResults(results: readonly CheckResult[]): CheckResult {
  const [first = failedResult([])] = results;
  if (results.length <= 1) return first;
  const deeps = results.flatMap(({ deep }) => deep ?? []);
  return {
    version: RESULT_VERSION,
    status: results.every(({ status }) => status === first.status) ? first.status : 'partial',
    files: distinct(results.flatMap(({ files }) => files)).sort(),
    // Projects that share a file each meet its faults.
    problems: distinct(results.flatMap(({ problems }) => problems)),
    findings: distinct(results.flatMap(({ findings }) => findings)).sort(bySeverity),
    contracts: distinct(results.flatMap(({ contracts }) => contracts)),
    ...(deeps[0] && {
      deep: {
        seed: deeps[0].seed,
        refuted: distinct(deeps.flatMap(({ refuted }) => refuted)),
        assertions: distinct(deeps.flatMap(({ assertions }) => assertions)),
        skipped: distinct(deeps.flatMap(({ skipped }) => skipped)),
      },
    }),
  };
}

export function withProblems(result: CheckResult, problems: readonly Problem[]): CheckResult {
  if (problems.length === 0) return result;
  const status = result.status === 'ok' ? 'partial' : result.status;
  return { ...result, status, problems: [...problems, ...result.problems] };
}

/** For a job that gives figures by contract. */
export function statusOf(problems: readonly Problem[], contracts: readonly unknown[]): CheckResult['status'] {
  return problems.length === 0 ? 'ok' : contracts.length > 0 ? 'partial' : 'failed';
}

export function distinct<T>(items: T[]): T[] {
  return [...new Map(items.map((item) => [JSON.stringify(item), item])).values()];
}

/** How many findings there are of each severity. */
export type SeverityCounts = Record<Severity, number>;

export function countBySeverity({ findings }: Pick<CheckResult, 'findings'>): SeverityCounts {
  const counts = { high: 0, medium: 0, low: 0, gas: 0, info: 0 };
  for (const { severity } of findings) counts[severity] += 1;
  return counts;
}
