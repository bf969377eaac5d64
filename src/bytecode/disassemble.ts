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
    const digits = Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length).toString('hex', pc + 1, pc + 1 + size);
    return BigInt(`0x${digits.padEnd(2 * size, '0')}`);
  }
  return BigInt(smallImmediateOf(bytes, pc));
}

/** The same for a `PUSH` of at most four bytes. */
export function smallImmediateOf(bytes: Uint8Array, pc: number): number {
  const end = pc + immediateSize(bytes[pc] ?? 0);
  let value = 0;
  for (let at = pc + 1; at <= end; at++) value = value * 256 + (bytes[at] ?? 0);
  return value;
}
