import { type BasicBlock, disassemble } from '../../bytecode/disassemble.ts';
import { recoverFlow } from '../../bytecode/flow.ts';
import { fallsThrough, JUMPDEST, opcodeOf } from '../../bytecode/opcodes.ts';
import { deriveSeed, Random } from '../../core/random.ts';

/**
 * What guards the dead code. `constant`: a test that constant folding decides. `opaque`: one that needs to know that
 * code has a size, which Solassay does not.
 */
export type Predicate = 'constant' | 'opaque';

const assemble = (text: string) => text.split(' ').map((word) => (/^\d/.test(word) ? Number(word) : opcodeOf(word)));

const JUNK = [
  'TIMESTAMP POP',
  'CALLER ORIGIN EQ POP',
  'NUMBER BLOCKHASH PUSH1 7 SWAP1 MOD POP',
  'PUSH1 3 PUSH1 5 ADD POP',
  'CALLVALUE DUP1 MUL POP',
  'GAS NOT NOT POP',
].map(assemble);
const NEVER: Record<Predicate, number[]> = {
  constant: assemble('PUSH1 6 PUSH1 7 MUL PUSH1 41 EQ'),
  opaque: assemble('CODESIZE ISZERO'),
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
      if (index > 0 && random.next() < JUNK_SHARE) code.push(...(JUNK[random.below(JUNK.length)] ?? []));
      code.push(...bytes.subarray(pc, instructions[index + 1]?.pc ?? end));
      if (index > 0 || random.next() >= DECOY_SHARE) continue;
      code.push(...NEVER[predicate], ...push(decoys[random.below(decoys.length)] ?? 0), JUMPI);
    }
    if (fallsThrough(instructions.at(-1)?.opcode ?? 0)) code.push(...push(end), JUMP);
  }
  return Uint8Array.from(code);
}

/** The blocks from each `JUMPDEST` that can be reached, for as long as they fall into one without. Data has none. */
function stretchesOf(bytes: Uint8Array): BasicBlock[][] {
  const reached = new Set(recoverFlow(bytes).nodes.map(({ block }) => block.start));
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
