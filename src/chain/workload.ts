import type { Address } from 'ox/Address';
import type { Hex } from 'ox/Hex';

export interface Transaction {
  from: Address;
  /** The contract under test by default. */
  to?: Address;
  data: Hex;
  value: bigint;
  /** The entry point of the contract under test, such as `transfer(address,uint256)`, `receive()` or `fallback()`. */
  signature?: string;
  /**
   * `measure`: an ordinary state-changing call, whose gas counts if it succeeds. `setup`: prepares state.
   * `probe`: there to compare behaviour, as with views, failing calls, edge values and re-entering callers.
   */
  purpose: 'measure' | 'setup' | 'probe';
  /** Seconds by which the clock moves on first. */
  wait?: number;
}

/** Plain data, so that any build of the contract can be put through the same deployment and calls. */
export interface Workload {
  deployment: { from: Address; arguments: Hex; value: bigint };
  /** Each starts from the state just after deployment and its initializers. */
  sequences: Transaction[][];
}

/** The instructions that one call frame ran, in order. */
export interface FrameSteps {
  /** The `Artifact.id` of the running code, if it is in the build. */
  artifact: string | undefined;
  isCreation: boolean;
  pcs: number[];
  /** What each cost. A call's is without what the callee's own instructions cost. */
  costs: number[];
}

export interface OutgoingCall {
  kind: string;
  from: Address;
  to: Address | undefined;
  value: bigint;
  data: Hex;
}

export interface StateChange {
  address: Address;
  /** A storage slot, or the account's balance. */
  slot: bigint | 'balance';
  before: bigint;
  after: bigint;
}

/** All that can be seen of one transaction. Gas is free, so balances do not depend on it. */
export interface Outcome {
  succeeded: boolean;
  /** Return or revert data. */
  output: Hex;
  logs: { address: Address; topics: Hex[]; data: Hex }[];
  calls: OutgoingCall[];
  changes: StateChange[];
  /** The whole transaction, after refunds. */
  gasUsed: number;
  /** Without the base cost and calldata, after refunds. */
  executionGas: number;
  frames: FrameSteps[];
}

/** A workload as it ran on one build. */
export interface Replay {
  address: Address;
  deployment: Outcome;
  sequences: Outcome[][];
}
