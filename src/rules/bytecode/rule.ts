import type { BytecodeAnalysis } from '../../bytecode/analysis.ts';
import type { BytecodeFunction } from '../../bytecode/functions.ts';
import type { Confidence, Severity } from '../../core/result.ts';
import type { RuleData } from '../rule.ts';

export interface BytecodeObservation {
  pc: number;
  message: string;
  /** The rule's own by default. */
  severity?: Severity;
  /** `likely` by default. */
  confidence?: Confidence;
}

/** Its examples are Solidity, which the tests compile in several ways. */
export interface BytecodeRule extends RuleData {
  /** Once for each function that can change state. */
  check(code: BytecodeFunction, contract: BytecodeAnalysis): Iterable<BytecodeObservation>;
}
