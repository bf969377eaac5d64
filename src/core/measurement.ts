import type { ContractSavings, Level } from './optimize-result.ts';
import type { ContractProfile } from './profile-result.ts';
import type { CheckResult, Problem } from './result.ts';

export const MEASUREMENT_VERSION = 1;

export const MEASURE_JOBS = ['profile', 'optimize'] as const;

/** What tested rewrites save. A share is below 0 where rewrites trade deployment against calls. */
export interface Recoverable extends Pick<ContractSavings, 'deploy' | 'functions'> {
  deployShare: number;
  /** Of one call of each function. */
  callShare: number;
}

/** Everything that the figures depend on, beside the record. */
export interface MeasureSettings {
  job: (typeof MEASURE_JOBS)[number];
  solc?: string;
  optimizerRuns?: number;
  hardfork: string;
  seed?: number;
  effort?: number;
  sizes?: readonly number[];
  allow?: readonly Exclude<Level, 'safe'>[];
}

/** One line of the output of `measure`. */
export interface Measurement {
  /** The record's, or else `file:line`. */
  id: string | number;
  version: typeof MEASUREMENT_VERSION;
  settings: MeasureSettings;
  status: CheckResult['status'];
  problems: Problem[];
  contracts: (Omit<ContractProfile, 'workload'> & { recoverable?: Recoverable })[];
}
