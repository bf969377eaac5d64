import { type BasicBlock, disassemble } from '../../bytecode/disassemble.ts';
import { recoverFlow } from '../../bytecode/flow.ts';
import { fallsThrough, JUMPDEST, opcodeOf } from '../../bytecode/opcodes.ts';
import { deriveSeed, Random } from '../../core/random.ts';

/**
 * What guards the dead code. `constant`: a test that constant folding decides. `opaque`: one that is false whatever
 * its inputs are. `unseen`: the same, from other parts of mathematics. `stateful`: one that is false only because of
 * the chain's state or the EVM's ways. The last two measure how the analysis generalises: do not fit it to them.
 */
export const PREDICATES = ['constant', 'opaque', 'unseen', 'stateful'] as const;
export type Predicate = (typeof PREDICATES)[number];

const assemble = (text: string) => text.split(' ').map((word) => (/^\d/.test(word) ? Number(word) : opcodeOf(word)));

const JUNK = [
  'TIMESTAMP POP',
  'CALLER ORIGIN EQ POP',
  'NUMBER BLOCKHASH PUSH1 7 SWAP1 MOD POP',
  'PUSH1 3 PUSH1 5 ADD POP',
  'CALLVALUE DUP1 MUL POP',
  'GAS NOT NOT POP',
].map(assemble);
const NEVER: Record<Predicate, number[][]> = {
  constant: ['PUSH1 6 PUSH1 7 MUL PUSH1 41 EQ'].map(assemble),
  opaque: [
    'CODESIZE ISZERO',
    // x(x + 1) is odd; 7y² - 1 = x²; x² leaves 2 or 3 when divided by 4; x³ - x is no multiple of 3.
    'PUSH1 2 GAS DUP1 PUSH1 1 ADD MUL MOD',
    'PUSH1 1 NUMBER DUP1 MUL PUSH1 7 MUL SUB CALLVALUE DUP1 MUL EQ',
    'PUSH1 4 CALLDATALOAD DUP1 MUL PUSH1 3 AND PUSH1 1 LT',
    'PUSH1 3 CALLDATASIZE PUSH1 255 AND DUP1 DUP1 DUP1 MUL MUL SWAP1 PUSH1 2 MUL ADD MOD',
    // (x ^ y) + 2(x & y) differs from x + y; (x + 1)(x - 1) equals x²; an address is longer than 160 bits.
    'CALLER TIMESTAMP XOR CALLER TIMESTAMP AND PUSH1 1 SHL ADD CALLER TIMESTAMP ADD SUB',
    'PUSH1 1 CALLVALUE SUB PUSH1 1 CALLVALUE ADD MUL CALLVALUE CALLVALUE MUL EQ',
    'CALLER PUSH1 160 SHR',
  ].map(assemble),
  unseen: [
    // 81 divides x² + x + 7; x² = -1 modulo 251; ⌊x² / 2⌋ is odd; x⁵ and x end in different digits.
    'PUSH1 81 TIMESTAMP DUP1 DUP1 MUL ADD PUSH1 7 ADD MOD ISZERO',
    'PUSH1 251 PUSH1 4 CALLDATALOAD DUP1 MULMOD PUSH1 250 EQ',
    'PUSH1 2 CALLVALUE DUP1 MUL DIV PUSH1 1 AND',
    'PUSH1 10 PUSH1 5 CALLER PUSH1 255 AND EXP MOD PUSH1 10 CALLER PUSH1 255 AND MOD XOR',
    // x < y and y < x; ⌊x / y⌋y > x; x & (x - 1) > x; a word's sign, spread, is 1; its last byte is not its low 8 bits.
    'CALLER CALLVALUE LT CALLVALUE CALLER LT AND',
    'CALLVALUE NUMBER NUMBER CALLVALUE DIV MUL GT',
    'GASPRICE PUSH1 1 GASPRICE SUB GASPRICE AND GT',
    'PUSH1 36 CALLDATALOAD PUSH1 255 SAR PUSH1 1 EQ',
    'ORIGIN PUSH1 31 BYTE ORIGIN PUSH1 255 AND SUB',
  ].map(assemble),
  stateful: ['PUSH2 222 173 SLOAD', 'GAS GAS GT', 'ADDRESS EXTCODESIZE ISZERO', 'NUMBER BLOCKHASH'].map(assemble),
};
/** It would be flawed in several ways, if it could run. */
const DECOYS = [
  'PUSH1 0 DUP1 DUP1 DUP1 PUSH1 1 SLOAD CALLER GAS CALL POP PUSH1 0 PUSH1 1 SSTORE STOP',
  'TIMESTAMP PUSH1 2 SSTORE CALLER SELFDESTRUCT',
  'PUSH1 4 CALLDATALOAD PUSH1 3 SLOAD ADD PUSH1 3 SSTORE STOP',
].map(assemble);
const [PUSH3, JUMP, JUMPI, PC, INVALID] = assemble('PUSH3 JUMP JUMPI PC INVALID') as [
  number,
  number,
  number,
  number,
  number,
];
const JUMP_BYTES = 5;
const [MOVED_SHARE, JUNK_SHARE, DECOY_SHARE] = [0.7, 0.1, 0.05];

const push = (address: number) => [PUSH3, address >> 16, (address >> 8) & 0xff, address & 0xff];

/**
 * Moves blocks behind the end of the code in a random order, and mixes junk and branches to dead code into them. Each
 * `JUMPDEST` stays where it was and jumps on, so no address in the code or in storage changes. Only gas use and the
 * code's own size and bytes differ.
 */
export function disguise(bytes: Uint8Array, seed: string, predicate: Predicate): Uint8Array {
  const random = new Random(deriveSeed('obfuscation', seed));
  const pick = <Item>(items: Item[]) => items[random.below(items.length)];
  // The zeros end any push that the last bytes of metadata seem to begin.
  const code = [...bytes, ...new Array(33).fill(0)];
  const decoys = DECOYS.map((decoy) => code.push(JUMPDEST, ...decoy) - decoy.length - 1);
  for (const stretch of random.shuffled(stretchesOf(bytes))) {
    const instructions = stretch.flatMap((block) => block.instructions);
    const [start = 0, end = 0] = [stretch[0]?.start, stretch.at(-1)?.end];
    const isMovable =
      end - start > JUMP_BYTES && end < bytes.length && instructions.every(({ opcode }) => opcode !== PC);
    if (!isMovable || random.next() >= MOVED_SHARE) continue;
    code.fill(INVALID, start + 1, end).splice(start + 1, JUMP_BYTES, ...push(code.length), JUMP);
    for (const [index, { pc }] of instructions.entries()) {
      if (index > 0 && random.next() < JUNK_SHARE) code.push(...(pick(JUNK) ?? []));
      code.push(...bytes.subarray(pc, instructions[index + 1]?.pc ?? end));
      if (index > 0 || random.next() >= DECOY_SHARE) continue;
      code.push(...(pick(NEVER[predicate]) ?? []), ...push(pick(decoys) ?? 0), JUMPI);
    }
    if (fallsThrough(instructions.at(-1)?.opcode ?? 0)) code.push(...push(end), JUMP);
  }
  return Uint8Array.from(code);
}

/** The blocks from each `JUMPDEST` that can be reached, for as long as they fall into one without. Data has none. */
function stretchesOf(bytes: Uint8Array): BasicBlock[][] {
  const reached = new Set(recoverFlow(bytes).blocks.map(({ start }) => start));
  const stretches: BasicBlock[][] = [];
  let stretch: BasicBlock[] | undefined;
  for (const block of disassemble(bytes)) {
    if (bytes[block.start] === JUMPDEST) {
      stretch = reached.has(block.start) ? [] : undefined;
      if (stretch) stretches.push(stretch);
    }
    stretch?.push(block);
    if (!fallsThrough(block.instructions.at(-1)?.opcode ?? 0)) stretch = undefined;
  }
  return stretches;
}
