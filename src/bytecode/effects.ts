import type { Value } from './value.ts';

export interface StorageEffect {
  kind: 'read' | 'write';
  pc: number;
  /** The one bit of its cell. */
  mark: bigint;
  slot: Value;
  value: Value;
}

export interface CallEffect {
  kind: 'call';
  pc: number;
  name: 'CALL' | 'CALLCODE' | 'DELEGATECALL' | 'STATICCALL';
  /** The one bit of its success flag. */
  mark: bigint;
  gas: Value;
  target: Value;
  /** Undefined when no ether can be sent. */
  ether: Value | undefined;
  /** All that was put in memory for it. */
  data: Value;
  /** The function called, where a constant names it. */
  selector: number | undefined;
}

/** Arithmetic on data, or a comparison. */
export interface OperationEffect {
  kind: 'arithmetic' | 'comparison';
  pc: number;
  name: string;
  first: Value;
  second: Value;
  result: Value;
}

/** `branch` is a `JUMPI` that can go both ways; `keep` puts a call's success flag in memory. */
export interface ValueEffect {
  kind: 'branch' | 'keep' | 'hash' | 'log' | 'create' | 'selfdestruct';
  pc: number;
  value: Value;
}

/** Code that is copied to memory. Creation code does so with the code that it deploys. */
export interface CopyEffect {
  kind: 'copy';
  pc: number;
  start: number;
  size: number;
}

export type Effect = StorageEffect | CallEffect | OperationEffect | ValueEffect | CopyEffect;

const CALL_STIPEND = 2300n;
/** Above any precompile, on any chain that follows Ethereum's. */
const FIRST_ACCOUNT = 0x200n;

export function isPrecompile({ target: { constant } }: CallEffect): boolean {
  return constant !== undefined && constant > 0n && constant < FIRST_ACCOUNT;
}

/** As `send` and `transfer` do, it forwards too little gas to write storage. */
export function hasOnlyStipend({ gas, ether }: CallEffect): boolean {
  // Compilers work the stipend out from whether the amount is zero.
  return gas.constant === undefined ? (gas.sources & ~(ether?.sources ?? 0)) === 0 : gas.constant <= CALL_STIPEND;
}

export function isDelegation({ name }: CallEffect): boolean {
  return name === 'DELEGATECALL' || name === 'CALLCODE';
}
