import { SEVERITIES, type Severity } from '../core/result.ts';
import type { SeverityCounts } from '../engine/results.ts';

export const EXIT = { clean: 0, findings: 1, incomplete: 2 } as const;

export type Threshold = Severity | 'none';

export function exitStatus(isComplete: boolean, findings: SeverityCounts, failOn: Threshold): number {
  if (!isComplete) return EXIT.incomplete;
  const failing = failOn === 'none' ? [] : SEVERITIES.slice(0, SEVERITIES.indexOf(failOn) + 1);
  return failing.some((severity) => findings[severity] > 0) ? EXIT.findings : EXIT.clean;
}

/** Only `--max-risk` lets a score fail a run. It says so, since no finding would explain the status. */
export function enforceMaxRisk(highest: number, maxRisk: number | undefined): void {
  if (maxRisk === undefined || highest <= maxRisk) return;
  process.stderr.write(`The highest risk score, ${highest}, is above --max-risk ${maxRisk}.\n`);
  if (process.exitCode === EXIT.clean) process.exitCode = EXIT.findings;
}
