export const RESULT_VERSION = 1;

export const SECURITY_CLASSES = [
  'reentrancy',
  'access-control',
  'arithmetic',
  'unchecked-call',
  'denial-of-service',
  'bad-randomness',
  'front-running',
  'time-manipulation',
  'tx-origin',
  'delegatecall',
  'selfdestruct',
  'uninitialized-storage',
  'signature',
  'locked-ether',
  'other',
] as const;
export type SecurityClass = (typeof SECURITY_CLASSES)[number];
export type FindingClass = SecurityClass | 'gas';

/** Most severe first. */
export const SEVERITIES = ['high', 'medium', 'low', 'gas', 'info'] as const;
export type Severity = (typeof SEVERITIES)[number];

/** Most certain first. */
export const CONFIDENCES = ['confirmed', 'likely', 'possible'] as const;
export type Confidence = (typeof CONFIDENCES)[number];

/** Something that could not be analysed. */
export interface Problem {
  kind: 'input' | 'configuration' | 'syntax' | 'import' | 'semantic' | 'limit' | 'internal';
  message: string;
  file?: string;
  line?: number;
  column?: number;
}

export interface TraceStep {
  file: string;
  line: number;
  message: string;
}

/** Gas. A negative figure is a cost. */
export interface Saving {
  /** For each call that runs the code. */
  call?: number;
  /** For each pass of the loop. */
  iteration?: number;
  deploy?: number;
}

export interface Finding {
  rule: string;
  class: FindingClass;
  severity: Severity;
  confidence: Confidence;
  file: string;
  line: number;
  column: number;
  endLine: number;
  /** The column after the last character. */
  endColumn: number;
  message: string;
  /** Stays the same when lines move or the code is reformatted. */
  fingerprint: string;
  trace: TraceStep[];
  /** For gas findings: an estimate, from the price list. */
  saving?: Saving;
}

export interface Risk {
  score: number;
  classes: Partial<Record<SecurityClass, number>>;
  inputs: ('source' | 'bytecode')[];
}

export interface AttentionStep {
  kind: string;
  name: string;
  file: string;
  line: number;
}

export interface AttentionPath {
  weight: number;
  steps: AttentionStep[];
}

export interface GasVerdict {
  grade: 'efficient' | 'moderate' | 'inefficient';
  score: number;
  paths: AttentionPath[];
}

export interface ContractResult {
  name: string;
  /** Absent for bytecode. */
  file?: string;
  /** Absent when the models are switched off. */
  risk?: Risk;
  /** Absent for bytecode, and when the models are switched off. */
  gas?: GasVerdict;
}

export interface CheckResult {
  version: typeof RESULT_VERSION;
  /** `partial`: something could not be analysed. `failed`: nothing could. */
  status: 'ok' | 'partial' | 'failed';
  /** The user's files that were analysed. */
  files: string[];
  problems: Problem[];
  findings: Finding[];
  contracts: ContractResult[];
}
