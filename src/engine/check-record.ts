import { describeError, InputError } from '../core/errors.ts';
import type { ContractGraph } from '../core/graph-result.ts';
import type { CheckResult } from '../core/result.ts';
import { type CorpusRecord, validateRecord } from '../project/corpus-record.ts';
import { loadRecordSources } from '../project/record.ts';
import type { Program } from '../project/targets.ts';
import type { Origins } from '../rules/findings.ts';
import type { Rule } from '../rules/rule.ts';
import { type AnalysisInput, analyse } from './analyse.ts';
import { failedResult } from './results.ts';

export interface AnalysisOptions {
  /** Whether GasGAT and GD-SAN run. They do by default. */
  models?: boolean;
  /** Whether findings of severity `info` are kept. They are not by default. */
  info?: boolean;
  /** Rules to run beside the built-in ones. */
  rules?: readonly Rule[];
  /** Is given the semantic graph of each contract in the result. */
  onGraph?: (graph: ContractGraph) => void;
  /** A file that `train gdsan` wrote, to score with in place of the shipped weights. */
  riskWeights?: string;
  /** The same for a file that `train gasgat` wrote. */
  gasWeights?: string;
}

/** Analyses one program, and turns a fault of ours into a problem so that other programs go on. */
export function checkProgram(
  program: AnalysisInput,
  { models = true, info = false, ...options }: AnalysisOptions & { origins?: Origins; isOneOfMany?: boolean },
): CheckResult {
  try {
    return analyse(program, { ...options, models, info });
  } catch (error) {
    const message = `the analysis failed: ${describeError(error)}`;
    return failedResult([...program.sources.problems, { kind: 'internal', message }]);
  }
}

/** Checks sources or bytecode held in memory. It never reads a path in the record; a malformed record fails. */
export function checkRecord(record: Partial<CorpusRecord>, options: AnalysisOptions = {}): CheckResult {
  const program = loadRecord(record);
  return 'status' in program ? program : checkProgram(program, { ...options, isOneOfMany: true });
}

/** A malformed record gives its failed result. */
export function loadRecord(record: Partial<CorpusRecord>): Program | CheckResult {
  try {
    const valid = validateRecord(record);
    return { sources: loadRecordSources(valid), contract: valid.contract, runtime: valid.runtime };
  } catch (error) {
    return failedResult([{ kind: error instanceof InputError ? 'input' : 'internal', message: describeError(error) }]);
  }
}
