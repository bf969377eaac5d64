import type { Address } from 'ox/Address';
import type { Hex } from 'ox/Hex';

/** Runtime code to put at an address, such as a stand-in's. */
export interface Installation {
  address: Address;
  code: Hex;
}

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
  /** Put in place first, and left there for the rest of the sequence. */
  install?: Installation[];
}

export interface Deployment {
  from: Address;
  arguments: Hex;
  value: bigint;
  install: Installation[];
  /** The ether that the contract is given afterwards, as if others had paid it in. */
  funds: bigint;
  /** Its code runs at another address than it was deployed to, over empty storage, as it does behind a proxy. */
  isProxied: boolean;
}

/** Plain data, so that any build of the contract can be put through the same deployment and calls. */
export interface Workload {
  deployment: Deployment;
  /** Each starts from the state just after deployment, so initializers come first in all of them. */
  sequences: Transaction[][];
}

/** The instructions that one call frame ran, in order. */
export interface FrameSteps {
  /** The `Artifact.id` of the running code, if it is in the build. */
  artifact: string | undefined;
  isCreation: boolean;
  /** The instruction that started it, by position in `Outcome.frames` and in that frame's `pcs`. */
  caller?: { frame: number; step: number };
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
  succeeded: boolean;
  /** Empty for a creation that succeeded, since code differs between builds. */
  output: Hex;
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
  /** At every depth, in the order in which they began. */
  calls: OutgoingCall[];
  changes: StateChange[];
  /** The whole transaction, after refunds. */
  gasUsed: number;
  /** Without the base cost and calldata, after refunds. */
  executionGas: number;
  /**
   * Empty unless steps were asked for, and for a call that ran out of gas. Steps are costly, so a call that is not
   * measured may have those of an earlier call to the same function that used the same gas and ended the same way.
   */
  frames: FrameSteps[];
}

/** A workload as it ran on one build. */
export interface Replay {
  address: Address;
  deployment: Outcome;
  /** All empty if the deployment failed. */
  sequences: Outcome[][];
}
