import type { CheckResult, Problem } from './result.ts';

export const OPTIMIZE_VERSION = 1;

/** What a rewrite may change besides gas: nothing, where variables are stored, or revert data. */
export const LEVELS = ['safe', 'layout', 'errors'] as const;
export type Level = (typeof LEVELS)[number];

/** Gas. A negative figure is a cost. */
export interface MeasuredSaving {
  deploy: number;
  /** For one call of each state-changing function that runs the code. */
  calls: number;
}

export type RewriteResult = {
  rule: string;
  summary: string;
  file: string;
  /** In the text before any rewrite. */
  line: number;
  column: number;
  level: Level;
} & ({ accepted: true; saving: MeasuredSaving } | { accepted: false; reason: string });

export interface BeforeAndAfter {
  before: number;
  after: number;
}

export interface ContractSavings {
  name: string;
  file: string;
  /** The whole deployment transaction. */
  deploy: BeforeAndAfter;
  /** The mean execution gas of each function's successful calls. */
  functions: ({ signature: string } & BeforeAndAfter)[];
  unreached: { signature: string; reason: string }[];
  /** How many transactions old and new were compared on. */
  compared: number;
}

/** What a level that was not allowed would add. Its rewrites are not tested, and its figures are estimates. */
export interface LevelOutlook extends MeasuredSaving {
  level: Level;
  rewrites: number;
}

/** Other compiler settings, measured on the rewritten code. They are no part of the savings. */
export interface SettingsAdvice {
  change: string;
  contracts: string[];
  deploy: BeforeAndAfter;
  calls: BeforeAndAfter;
}

export interface OptimizeResult {
  version: typeof OPTIMIZE_VERSION;
  status: CheckResult['status'];
  problems: Problem[];
  rewrites: RewriteResult[];
  contracts: ContractSavings[];
  levels: LevelOutlook[];
  settings: SettingsAdvice[];
  /** The accepted rewrites, as `git apply` takes them. */
  diff: string;
  /** The files that `write` changed. */
  written: string[];
}
