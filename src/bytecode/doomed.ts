import { smallImmediateOf } from './disassemble.ts';
import {
  DUP1,
  fallsThrough,
  hasResult,
  immediateSize,
  JUMP,
  JUMPDEST,
  JUMPI,
  opcodeName,
  operandCount,
  PUSH0,
  SWAP1,
  SWAP16,
} from './opcodes.ts';

const LONGEST_WALK = 300;
/** Only addresses are followed, and none of those that are on the stack at the start. */
const UNKNOWN = 2 ** 24;
const UNDER = Array.from({ length: SWAP16 - SWAP1 + 2 }, () => UNKNOWN);

/** Whether the code reverts from `start` without another branch, as it does after a failed check. */
export function isDoomed(code: Uint8Array, start: number): boolean {
  const stack = UNDER.slice();
  for (let pc = start, walked = 0; walked < LONGEST_WALK; walked++) {
    const opcode = code[pc] ?? 0;
    const size = immediateSize(opcode);
    const top = stack.length - 1;
    if (opcode === JUMP) {
      pc = stack.pop() ?? UNKNOWN;
      if (code[pc] !== JUMPDEST) return false;
      continue;
    }
    if (opcode === JUMPI) return false;
    if (!fallsThrough(opcode)) return opcodeName(opcode) === 'REVERT' || opcodeName(opcode) === 'INVALID';
    if (opcode > PUSH0 && opcode < DUP1) stack.push(size > 3 ? UNKNOWN : smallImmediateOf(code, pc));
    else if (opcode >= DUP1 && opcode < SWAP1) stack.push(stack[top - (opcode - DUP1)] ?? UNKNOWN);
    else if (opcode >= SWAP1 && opcode <= SWAP16) {
      const other = top - (opcode - SWAP1) - 1;
      const value = stack[other] ?? UNKNOWN;
      if (other < 0) return false;
      stack[other] = stack[top] ?? UNKNOWN;
      stack[top] = value;
    } else {
      for (let left = operandCount(opcode); left > 0; left--) stack.pop();
      if (hasResult(opcode)) stack.push(UNKNOWN);
    }
    pc += 1 + size;
  }
  return false;
}
