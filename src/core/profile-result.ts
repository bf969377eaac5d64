import type { CheckResult, Problem } from './result.ts';

export const PROFILE_VERSION = 1;

export const GAS_KINDS = ['storage', 'calls', 'memory', 'logs', 'other', 'refund'] as const;
export type GasKind = (typeof GAS_KINDS)[number];

export interface LineGas {
  file: string;
  line: number;
  /** For one call, on average, before refunds. */
  gas: number;
}

/** How a function's gas follows the size of one input. */
export interface Growth {
  /** Such as `recipients.length` or `quantity`. */
  input: string;
  /** An array, a string or bytes, a number that bounds a loop, or stored data that earlier calls have added to. */
  kind: 'list' | 'bytes' | 'count' | 'storage';
  shape: 'constant' | 'linear' | 'quadratic';
  /** The execution gas of each successful call. */
  points: { size: number; gas: number }[];
  /** The execution gas of one more item, between the two largest sizes. */
  perItem: number;
  /** The least size at which the transaction would pass the fork's gas limit, extrapolated from `points`. */
  limitAt?: number;
  /** The next size that was tried, at which no call succeeded. The contract may have a cap of its own. */
  failedAt?: number;
}

export interface FunctionProfile {
  signature: string;
  /** Of the definition that runs. */
  file: string;
  line: number;
  /** How many successful calls were measured. */
  calls: number;
  /** Execution gas after refunds, without the 21,000 and calldata. */
  least: number;
  mean: number;
  most: number;
  /** The mean gas of the whole transaction. */
  transaction: number;
  /** The price of `transaction` in ether, given a gas price. */
  fee?: number;
  /** Parts of `mean`. The refund is negative. */
  kinds: Record<GasKind, number>;
  /** Dearest first. */
  lines: LineGas[];
  growth: Growth[];
}

export interface ContractProfile {
  name: string;
  file: string;
  line: number;
  compiler: { version: string; optimizer: { enabled: boolean; runs: number }; viaIR: boolean; evmVersion?: string };
  deployment: {
    /** The whole transaction. */
    gas: number;
    fee?: number;
    /** The size of the deployed code. */
    bytes: number;
    /** What constructors and initial values cost. */
    lines: LineGas[];
  };
  /** With `unreached`, the contract's state-changing entry points. */
  functions: FunctionProfile[];
  unreached: { signature: string; reason: string }[];
  /** The deployment and calls, packed, so that a later profile can be compared on the same ones. */
  workload?: string;
}

export interface GasChange {
  contract: string;
  file: string;
  /** A signature, or `deployment`. */
  subject: string;
  /** One is absent if only the other profile measured it. */
  before?: number;
  after?: number;
  /** False if the earlier calls no longer all succeed, so that `after` comes from new ones. */
  sameCalls: boolean;
  /** It grew by more than the threshold. */
  regressed: boolean;
}

export interface ProfileResult {
  version: typeof PROFILE_VERSION;
  status: CheckResult['status'];
  problems: Problem[];
  hardfork: string;
  /** In gwei. */
  gasPrice?: number;
  contracts: ContractProfile[];
  /** Against an earlier profile: all that differs. The threshold is in percent. */
  comparison?: { threshold: number; changes: GasChange[] };
}
