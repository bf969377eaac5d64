import { delegatecall } from './delegatecall.ts';
import { randomness } from './randomness.ts';
import { reentrancy } from './reentrancy.ts';
import type { BytecodeRule } from './rule.ts';
import { selfdestruct } from './selfdestruct.ts';
import { txOrigin } from './tx-origin.ts';
import { uncheckedCall } from './unchecked-call.ts';

export const BYTECODE_RULES: readonly BytecodeRule[] = [
  reentrancy,
  uncheckedCall,
  txOrigin,
  selfdestruct,
  delegatecall,
  randomness,
];
