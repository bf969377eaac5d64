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

export const bySeverity = (first: { severity: Severity }, second: { severity: Severity }) =>
  SEVERITIES.indexOf(first.severity) - SEVERITIES.indexOf(second.severity);

/** Most certain first. */
export const CONFIDENCES = ['confirmed', 'likely', 'possible'] as const;
export type Confidence = (typeof CONFIDENCES)[number];

/** Something that could not be analysed. */
export interface Problem {
  kind: 'input' | 'configuration' | 'syntax' | 'import' | 'semantic' | 'compile' | 'deploy' | 'limit' | 'internal';
  message: string;
  file?: string;
  line?: number;
  column?: number;
}

/** Something to look at that does not change the status, such as a suppression that hides nothing. */
export type Warning = Omit<Problem, 'kind'>;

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

/** One step of a reproduction. */
export interface EvidenceCall {
  /** A role, such as `deployer`, `user` or `stranger`. */
  from: string;
  /** Such as `withdraw(1000)`. */
  call: string;
  /** Wei, in decimal. Absent when there is none. */
  value?: string;
  /** What else the step needs, such as `after 2 days` or `calling back withdraw(1000)`. */
  note?: string;
}

/** Something that a reproduction changed. The values are text, since they may not fit a JSON number. */
export interface EvidenceChange {
  /** Such as `owner` or `ether of the stranger`. */
  name: string;
  before: string;
  after: string;
}

/** How `check --deep` reproduced a finding on the local EVM. */
export interface Evidence {
  /** The contract that was deployed. */
  contract: string;
  /** What went wrong, and what the honest control gave, in a sentence. */
  harm: string;
  calls: EvidenceCall[];
  changes: EvidenceChange[];
  /** The Foundry test that `--emit-tests` wrote. */
  test?: string;
}

interface FindingData {
  rule: string;
  class: FindingClass;
  severity: Severity;
  confidence: Confidence;
  message: string;
  /** Stays the same when lines move or the code is reformatted. */
  fingerprint: string;
  trace: TraceStep[];
  /** For gas findings: an estimate, from the price list. */
  saving?: Saving;
  /** For gas findings: the predicted gas of the dearest entry point that runs the code. Absent without the models. */
  callGas?: number;
  /** Present when `confidence` is `confirmed`. */
  evidence?: Evidence;
}

export interface SourceFinding extends FindingData {
  file: string;
  line: number;
  column: number;
  endLine: number;
  /** The column after the last character. */
  endColumn: number;
  pc?: undefined;
}

/** A finding in code without source. Its `trace` is empty, and its message names any other offsets. */
export interface BytecodeFinding extends FindingData {
  /** The entry of `contracts` that it is in. */
  contract: string;
  /** The byte offset of the risky instruction in the deployed code. */
  pc: number;
  /** Of the function that reaches it, such as `0x3ccfd60b`. Absent for the fallback. */
  selector?: string;
  file?: undefined;
  line?: undefined;
  column?: undefined;
  endLine?: undefined;
  endColumn?: undefined;
}

/** `finding.pc === undefined` tells the two apart. */
export type Finding = SourceFinding | BytecodeFinding;

/** Something that moved a score, in the source or in the bytecode. */
export interface RiskReason {
  /** A fact of the contract, or a cluster of opcodes such as `CALL then SSTORE`. */
  name: string;
  /** What it added to the log-odds of the likeliest class. */
  weight: number;
  file?: string;
  line?: number;
  pc?: number;
}

/** A score above this calls for a look, and comes with its reasons. */
export const RISK_THRESHOLD = 0.5;

export interface Risk {
  score: number;
  classes: Partial<Record<SecurityClass, number>>;
  inputs: ('source' | 'bytecode')[];
  /** Heaviest first, and only for a score above 0.5. */
  reasons?: RiskReason[];
}

export interface AttentionStep {
  kind: string;
  name: string;
  file: string;
  line: number;
}

export interface AttentionPath {
  /** Its share of the predicted gas at stake: what rewrites would save, and what loops spend on ten items. */
  weight: number;
  /** From an entry point to the cost. */
  steps: AttentionStep[];
  refactoring: string;
}

/** Predicted without a compiler. */
export interface FunctionGas {
  /** Such as `transfer(address,uint256)` or `receive()`. */
  signature: string;
  file: string;
  line: number;
  /** The mean execution gas of a successful call, without the 21,000 and calldata. */
  gas: number;
  /** For each further item, if it loops over a list. */
  perItem?: number;
}

export interface GasVerdict {
  grade: 'efficient' | 'moderate' | 'inefficient';
  score: number;
  /** The predicted share of the gas of its calls that `optimize --allow layout,errors` would save. */
  recoverable: number;
  /** Its entry points, dearest first. */
  functions: FunctionGas[];
  paths: AttentionPath[];
}

/** Deployed code that passes its calls on. The code that then runs is not part of the result. */
export interface Forwarding {
  /** `clone`: to a fixed address. `delegation`: by EIP-7702. `slot`: to a stored one. `beacon`: to one that another contract names. */
  kind: 'clone' | 'delegation' | 'slot' | 'beacon' | 'diamond';
  /** The implementation or the beacon, where the code holds its address. */
  target?: string;
  /** Where that address is stored otherwise, as 32 bytes. */
  slot?: string;
}

export interface ContractResult {
  name: string;
  /** For bytecode: the functions that its dispatcher selects. */
  selectors?: string[];
  proxy?: Forwarding;
  /** Absent for bytecode. */
  file?: string;
  /** Absent when the models are switched off. */
  risk?: Risk;
  /** Absent for bytecode, and when the models are switched off. */
  gas?: GasVerdict;
}

/** A finding that `check --deep` removed, because no run can take its path. */
export interface RefutedFinding extends SourceFinding {
  reason: string;
}

/** What became of one `assert`: the solver proved it, a run broke it, or neither. */
export interface AssertionResult {
  file: string;
  line: number;
  verdict: 'holds' | 'fails' | 'unknown';
  /** Present when it fails. */
  evidence?: Evidence;
}

/** What `check --deep` adds to a result. */
export interface DeepResult {
  seed: number;
  refuted: RefutedFinding[];
  assertions: AssertionResult[];
  /** What was not tried, and why, such as the solver when it is not installed. */
  skipped: string[];
}

/** How much a check was told to leave out. */
export interface Suppressed {
  /** Findings that a comment hides. */
  comments: number;
  /** Findings whose rule is switched off. */
  rules: number;
  /** Findings that the baseline accepts. */
  baseline: number;
  /** Findings that the configuration rates lower than their rule does. */
  lowered: number;
  /** Files that are excluded. */
  files: number;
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
  deep?: DeepResult;
  /** Absent for a record, in which nothing can be suppressed. */
  suppressed?: Suppressed;
  /** Absent for a record. */
  warnings?: Warning[];
}
