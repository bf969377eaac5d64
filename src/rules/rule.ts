import type { ContractAnalysis } from '../analysis/contract.ts';
import type { Event, Location } from '../analysis/events.ts';
import type { Program } from '../analysis/program.ts';
import type { Trace } from '../analysis/trace.ts';
import type { Level } from '../core/optimize-result.ts';
import type { Confidence, FindingClass, Saving, Severity } from '../core/result.ts';
import type { IrFunction } from '../ir/instructions.ts';
import type { SourceUnit } from '../syntax/tree.ts';
import type { Rewrite, WasRun } from './rewrite.ts';

export interface Step {
  at: Location;
  message: string;
  /** What it tells of. The first step's that lies at the finding, or else the first of all, is what `--deep` tries to run. */
  event?: Event;
}

/** What a rule found. One outside the user's code is dropped. */
export interface Observation {
  at: Location;
  message: string;
  /** The rule's own by default. */
  severity?: Severity;
  /** `likely` by default. */
  confidence?: Confidence;
  steps?: Step[];
  /** For `--deep`, where the steps do not say it: each event that shows the flaw alone, or the entry point that does. */
  subjects?: (Event | Trace)[];
  /** Observations of one rule with the same cause, or at the same place, are one finding: the most severe. */
  cause?: object | string;
  /** For gas rules: how much it counts toward the contract's inefficiency score. */
  weight?: number;
  /** For gas rules: what mending it is estimated to save. */
  saving?: Saving;
  /** For gas rules: the change that mends it, or why that would not be safe. Only `optimize` asks. */
  rewrite?: (wasRun?: WasRun) => Rewrite | string;
}

export type Report = (observation: Observation) => void;

export interface RuleData {
  id: string;
  class: FindingClass;
  /** The most severe that it reports. */
  severity: Severity;
  title: string;
  explanation: string;
  remedy: string;
  /** SWC and CWE numbers, and categories of the OWASP Smart Contract Top 10 of 2026 such as `SC08`. */
  swc: number[];
  cwe: number[];
  owasp: string[];
  /** Detectors of other analyzers that it stands in for, as `tool:id`. */
  replaces: string[];
  /** For a gas rule that offers rewrites: what they may change. */
  level?: Level;
  /** Whole source files, which the tests compile. `bad` marks each line of a finding with `// finding`; `good` has none. */
  bad: string;
  good: string;
}

export type Check =
  | {
      scope: 'contract';
      /** Bits of `Does` that its traces must have between them. */
      needs?: number;
      check(contract: ContractAnalysis, report: Report): void;
    }
  | {
      /** Once for each trace of each contract. */
      scope: 'trace';
      /** Bits of `Does` that the trace must have. */
      needs?: number;
      check(trace: Trace, report: Report, contract: ContractAnalysis): void;
    }
  | {
      /** Once for each of the user's functions, without its callers. */
      scope: 'function';
      /** Bits of `Has` that the function must have. */
      needs?: number;
      check(code: IrFunction, report: Report, program: Program): void;
    }
  | { scope: 'unit'; needs?: undefined; check(unit: SourceUnit, report: Report, program: Program): void };

export type Rule = RuleData &
  Check & {
    /** Has the last word on what the rule finds in a contract or a trace. */
    review?(observation: Observation, contract: ContractAnalysis): Observation;
  };
