import { fallsThrough, immediateSize, JUMP, JUMPDEST, JUMPI, opcodeName } from '../../bytecode/opcodes.ts';

const LONGEST_WALK = 300;

/** Whether the code reverts from `start` without another branch, as it does after a failed check. */
export function isDoomed(code: Uint8Array, start: number): boolean {
  // Calls nest, so a jump goes to the latest label that was pushed and not yet used.
  const labels: number[] = [];
  for (let pc: number | undefined = start, walked = 0; pc !== undefined && walked < LONGEST_WALK; walked++) {
    const opcode: number = code[pc] ?? 0;
    const size = immediateSize(opcode);
    if (opcode === JUMP) pc = labels.pop();
    else if (opcode === JUMPI) return false;
    else if (!fallsThrough(opcode)) return /REVERT|INVALID/.test(opcodeName(opcode));
    else {
      const pushed = size === 2 ? (code[pc + 1] ?? 0) * 256 + (code[pc + 2] ?? 0) : -1;
      if (code[pushed] === JUMPDEST) labels.push(pushed);
      pc += 1 + size;
    }
  }
  return false;
}
