import { Effect } from './footprint.ts';

type Row = readonly [effects: number, names: string];

const table = (...rows: Row[]): ReadonlyMap<string, number> =>
  new Map(rows.flatMap(([effects, names]) => names.split(' ').map((name) => [name, effects] as const)));

const FAILS = Effect.Reverts | Effect.Jumps;

/** Of Solidity's functions and members. One that is not listed only computes. */
export const BUILTIN_EFFECTS = table(
  [FAILS, 'require revert assert addmod mulmod abi.decode array.pop array.push'],
  [FAILS | Effect.Volatile, 'sha256 ripemd160 ecrecover'],
  [Effect.Volatile | Effect.WatchesGas, 'gasleft msg.gas'],
  [Effect.ReadsAccounts, 'address.balance address.code address.codehash'],
  [FAILS | Effect.Pays, 'address.transfer address.send'],
  [Effect.Jumps | Effect.Calls, 'address.call'],
  [Effect.Jumps | Effect.Queries, 'address.staticcall'],
  [Effect.Jumps | Effect.Unknown, 'address.delegatecall address.callcode'],
  [Effect.Halts | Effect.Pays, 'selfdestruct'],
  [Effect.Logs, 'log0 log1 log2 log3 log4'],
);

/** Of any assembly block. */
export const ASSEMBLY_EFFECTS = FAILS | Effect.ReadsMemory | Effect.WritesMemory | Effect.Volatile;

export const OPCODE_EFFECTS = table(
  [Effect.Unknown, 'sload sstore tstore delegatecall callcode jump jumpi'],
  [Effect.Calls, 'call create create2'],
  [Effect.Queries, 'staticcall'],
  [Effect.WatchesGas, 'gas'],
  [Effect.Halts, 'return stop'],
  [Effect.Halts | Effect.Pays, 'selfdestruct suicide'],
  [Effect.Logs, 'log0 log1 log2 log3 log4'],
);
