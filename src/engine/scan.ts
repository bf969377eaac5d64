import { resolve } from 'node:path';
import type { Writable } from 'node:stream';
import { InputError } from '../core/errors.ts';
import { RISK_THRESHOLD, SEVERITIES } from '../core/result.ts';
import type { AnalysisOptions } from './check-record.ts';
import type { CorpusOptions, CorpusSummary } from './corpus/options.ts';
import { resultPaths } from './corpus/result-file.ts';
import type { DeepOptions } from './deep.ts';
import { refuseToOverwrite } from './output-file.ts';
import { countBySeverity, type SeverityCounts } from './results.ts';
import type { BandCounts } from './risk-bands.ts';
import { readScanLine } from './scan-line.ts';
import { RiskiestList } from './scan-riskiest.ts';

export interface ScanOptions
  extends CorpusOptions,
    Pick<AnalysisOptions, 'models' | 'info' | 'riskWeights' | 'gasWeights'> {
  /** A file to write or to go on with, or a stream, which is left open. */
  out: string | Writable;
  /** A file for the records whose risk score is above 0.5: one line each, riskiest first. */
  riskiest?: string;
  /** Modules with rules to run beside the built-in ones. Each worker loads them. */
  ruleModules?: readonly string[];
  /** Makes each check a deep one. Each record's tests go into a folder of its own. */
  deep?: DeepOptions;
}

export interface ScanSummary extends CorpusSummary {
  findings: SeverityCounts;
  /** Records, by the score of their riskiest contract. */
  bands: BandCounts;
  highestRisk: number;
}

/**
 * Checks every record of `.jsonl`, `.jsonl.gz` or `.jsonl.br` files, and writes one result a line in the same order.
 * A broken record fails alone. If `out` holds the start of the same scan, the rest is added, and the summary is of all.
 * Rejects, before anything is written, if an input is missing or `out` holds anything else.
 */
export async function scan(files: readonly string[], options: ScanOptions): Promise<ScanSummary> {
  const { models = true, info = false, riskWeights, gasWeights, ruleModules, deep } = options;
  const { solc, optimizerRuns, offline, hardfork, seed, emitTests } = deep ?? {};
  const { runCorpus } = await import('./corpus/run.ts');
  const totals = {
    findings: countBySeverity({ findings: [] }),
    bands: { high: 0, elevated: 0, moderate: 0, low: 0 },
    highestRisk: 0,
  };
  const riskiest = openRiskiest(files, options);
  const summary = await runCorpus(files, {
    ...options,
    task: { command: 'scan', models, info, deep: deep && { solc, optimizerRuns, offline, hardfork, seed } },
    files: { ruleModules, riskWeights, gasWeights, emitTests },
    revive: readScanLine,
    onLine({ findings, risk }) {
      for (const severity of SEVERITIES) totals.findings[severity] += findings[severity];
      if (!risk) return;
      totals.bands[risk.band] += 1;
      totals.highestRisk = Math.max(totals.highestRisk, risk.score);
      if (risk.score > RISK_THRESHOLD) riskiest?.add(risk);
    },
    onEnd: () => riskiest?.write(),
  }).finally(() => riskiest?.close());
  return { ...summary, ...totals };
}

function openRiskiest(files: readonly string[], { out, riskiest, overwrite }: ScanOptions): RiskiestList | undefined {
  if (riskiest === undefined) return undefined;
  const taken = typeof out === 'string' ? Object.values(resultPaths(out)) : [];
  if (taken.some((path) => resolve(path) === resolve(riskiest))) {
    throw new InputError('the riskiest records and the results need two files');
  }
  refuseToOverwrite(riskiest, [...files, ...taken]);
  return new RiskiestList(riskiest, overwrite ?? false);
}
