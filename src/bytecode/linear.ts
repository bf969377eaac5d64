import { fallsThrough, immediateSize, JUMP, JUMPDEST, JUMPI, PUSH0 } from './opcodes.ts';

export interface Instruction {
  /** Byte offset in the code. */
  pc: number;
  opcode: number;
  /** What a PUSH pushes, if that is below 2^32: enough for jump targets and selectors. */
  value: number | undefined;
}

/** Instructions that are entered only at the first and left only at the last. Never empty. */
export type BasicBlock = Instruction[];

export interface Disassembly {
  /** In the order of the code. */
  blocks: BasicBlock[];
  /** The bytes up to the last instruction, without the data and metadata that follow. */
  code: Uint8Array;
}

/**
 * Splits bytecode into basic blocks and leaves out what is not code: constants, the creation code of other
 * contracts and the compiler's metadata. The end of the code is found from its control flow and not from the
 * length in the metadata trailer, which the author can omit or forge.
 */
export function disassemble(bytes: Uint8Array): Disassembly {
  const blocks = withoutData(splitBlocks(bytes));
  const last = blocks.at(-1)?.at(-1);
  return { blocks, code: bytes.subarray(0, last ? last.pc + 1 + immediateSize(last.opcode) : 0) };
}

function splitBlocks(bytes: Uint8Array): BasicBlock[] {
  const blocks: BasicBlock[] = [];
  let block: BasicBlock | undefined;
  for (let pc = 0; pc < bytes.length; ) {
    const opcode = bytes[pc] ?? 0;
    const size = immediateSize(opcode);
    const isPush = size > 0 || opcode === PUSH0;
    const instruction = { pc, opcode, value: isPush ? smallValue(bytes, pc + 1, size) : undefined };
    if (block === undefined || opcode === JUMPDEST) {
      block = [instruction];
      blocks.push(block);
    } else {
      block.push(instruction);
    }
    if (opcode === JUMPI || !fallsThrough(opcode)) block = undefined;
    pc += 1 + size;
  }
  return blocks;
}

function smallValue(bytes: Uint8Array, start: number, size: number): number | undefined {
  let value = 0;
  for (let index = start; index < start + size; index++) {
    // The EVM reads zeros past the end of the code.
    value = value * 256 + (bytes[index] ?? 0);
    if (value > 0xffffffff) return undefined;
  }
  return value;
}

/**
 * A block that nothing falls into and that has no JUMPDEST cannot run. Compilers put one between code and data,
 * but old compilers and obfuscators also leave them inside the code. So the code goes on after such a gap only
 * if earlier code jumps past the gap or pushes the address at which it ends.
 */
function withoutData(blocks: BasicBlock[]): BasicBlock[] {
  const destinations = new Set<number>();
  for (const [first] of blocks) if (first?.opcode === JUMPDEST) destinations.add(first.pc);

  const code: BasicBlock[] = [];
  const pushed = new Set<number>();
  let furthestJump = 0;
  let isFallenInto = true;
  let isInGap = false;
  for (const block of blocks) {
    const start = block[0]?.pc ?? 0;
    if (!isFallenInto && !destinations.has(start)) {
      isInGap = true;
      continue;
    }
    if (isInGap && furthestJump < start && !pushed.has(start)) break;
    isInGap = false;
    code.push(block);

    let target: number | undefined;
    for (const { opcode, value } of block) {
      if (target !== undefined && (opcode === JUMP || opcode === JUMPI)) furthestJump = Math.max(furthestJump, target);
      target = value !== undefined && destinations.has(value) ? value : undefined;
      if (target !== undefined) pushed.add(target);
      isFallenInto = fallsThrough(opcode);
    }
  }
  return code;
}
