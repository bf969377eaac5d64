import { fallsThrough, immediateSize, JUMPDEST, JUMPI } from './opcodes.ts';

export interface Instruction {
  /** Byte offset in the code. */
  pc: number;
  opcode: number;
}

/** Instructions that are entered only at the first and left only at the last. Never empty. */
export interface BasicBlock {
  start: number;
  /** The offset after its last byte. */
  end: number;
  instructions: Instruction[];
}

/** Splits all the bytes into basic blocks, as the EVM reads them. Only control flow tells which of them are data. */
export function disassemble(bytes: Uint8Array): BasicBlock[] {
  const blocks: BasicBlock[] = [];
  let block: BasicBlock | undefined;
  for (let pc = 0; pc < bytes.length; ) {
    const opcode = bytes[pc] ?? 0;
    if (block === undefined || opcode === JUMPDEST) {
      block = { start: pc, end: pc, instructions: [] };
      blocks.push(block);
    }
    block.instructions.push({ pc, opcode });
    pc += 1 + immediateSize(opcode);
    block.end = pc;
    if (opcode === JUMPI || !fallsThrough(opcode)) block = undefined;
  }
  return blocks;
}

/** What a `PUSH` pushes. The EVM reads zeros past the end of the code. */
export function immediateOf(bytes: Uint8Array, { pc, opcode }: Instruction): bigint {
  const size = immediateSize(opcode);
  if (size > 4) {
    const digits = Buffer.from(bytes.subarray(pc + 1, pc + 1 + size)).toString('hex');
    return BigInt(`0x${digits.padEnd(2 * size, '0')}`);
  }
  let value = 0;
  for (let at = 1; at <= size; at++) value = value * 256 + (bytes[pc + at] ?? 0);
  return BigInt(value);
}
