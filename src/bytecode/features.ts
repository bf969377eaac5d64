import { type BasicBlock, disassemble } from './linear.ts';
import { JUMPDEST, opcodeName, POP, SWAP1, SWAP16 } from './opcodes.ts';

/**
 * Opcodes that share a column. Stack shuffles, plain jumps and memory traffic have none: they tell which compiler
 * and optimiser made the code, and nothing of what it does.
 */
const OPCODE_GROUPS = [
  ...['ADD', 'SUB', 'MUL', 'DIV SDIV', 'MOD SMOD', 'EXP', 'ADDMOD MULMOD'],
  ...['LT SLT', 'GT SGT', 'EQ', 'ISZERO', 'AND', 'OR XOR NOT', 'KECCAK256'],
  ...['ADDRESS', 'BALANCE SELFBALANCE', 'ORIGIN', 'CALLER', 'CALLVALUE', 'CALLDATALOAD', 'CALLDATASIZE'],
  ...['CALLDATACOPY', 'EXTCODESIZE EXTCODEHASH EXTCODECOPY', 'GAS'],
  ...['BLOCKHASH', 'TIMESTAMP', 'NUMBER', 'COINBASE PREVRANDAO GASLIMIT GASPRICE BASEFEE'],
  ...['SLOAD TLOAD', 'SSTORE TSTORE', 'JUMPI', 'LOG0 LOG1 LOG2 LOG3 LOG4'],
  ...['CALL', 'STATICCALL', 'DELEGATECALL CALLCODE', 'CREATE CREATE2', 'SELFDESTRUCT'],
  ...['STOP RETURN', 'REVERT INVALID'],
];

/** The columns of one step. The last four keep what pooling would lose: operands, and order within a block. */
export const STEP_FEATURES: readonly string[] = [
  ...OPCODE_GROUPS,
  'call stipend',
  'dropped call result',
  'backward jump to a test',
  'comparison with the caller',
];
const STIPEND_COLUMN = OPCODE_GROUPS.length;
const DROPPED_RESULT_COLUMN = STIPEND_COLUMN + 1;
const LOOP_COLUMN = STIPEND_COLUMN + 2;
const CALLER_TEST_COLUMN = STIPEND_COLUMN + 3;

/** Measures of the whole code: its size, the entropy of its bytes, and each step column's total. */
export const BYTECODE_METRICS: readonly string[] = ['code bytes', 'byte entropy', 'basic blocks', ...STEP_FEATURES];

export interface OpcodeFeatures {
  /** Raw values, in the order of `BYTECODE_METRICS`. */
  metrics: Float32Array;
  /** One row of `STEP_FEATURES` counts for each run of blocks, in the order of the code. At least one row. */
  steps: Float32Array;
}

const COLUMNS = Int8Array.from({ length: 256 }, (_, opcode) =>
  OPCODE_GROUPS.findIndex((group) => group.split(' ').includes(opcodeName(opcode))),
);
const [CALL, DELEGATECALL, CALLER, EQ, JUMPI] = ['CALL', 'DELEGATECALL CALLCODE', 'CALLER', 'EQ', 'JUMPI'].map(
  (group) => OPCODE_GROUPS.indexOf(group),
);

/** The gas that `send` and `transfer` forward. */
const CALL_STIPEND = 2300;

/** Pools the code's basic blocks, in their order, into at most `maxSteps` steps. Every block counts. */
export function opcodeFeatures(bytes: Uint8Array, maxSteps: number): OpcodeFeatures {
  const { blocks, code } = disassemble(bytes);
  const width = STEP_FEATURES.length;
  const stepCount = Math.max(1, Math.min(maxSteps, blocks.length));
  const steps = new Float32Array(stepCount * width);
  const metrics = new Float32Array(BYTECODE_METRICS.length);
  metrics.set([code.length, entropy(code), blocks.length]);
  const totals = metrics.subarray(-width);

  const tests = new Set<number>();
  let row = 0;
  const count = (column: number): void => {
    steps[row + column] = (steps[row + column] ?? 0) + 1;
    totals[column] = (totals[column] ?? 0) + 1;
  };
  blocks.forEach((block, index) => {
    row = Math.floor((index * stepCount) / blocks.length) * width;
    countBlock(block, tests, count);
  });
  return { metrics, steps };
}

/** `tests` gathers the addresses of the blocks so far that end in a conditional jump, as a loop's header does. */
function countBlock(block: BasicBlock, tests: Set<number>, count: (column: number) => void): void {
  let hasCaller = false;
  let column = -1;
  for (let index = 0; index < block.length; index++) {
    const { opcode, value } = block[index] ?? { opcode: 0 };
    column = COLUMNS[opcode] ?? -1;
    if (column >= 0) count(column);
    if (column === CALLER) hasCaller = true;
    else if (column === EQ && hasCaller) count(CALLER_TEST_COLUMN);
    else if ((column === CALL || column === DELEGATECALL) && dropsResult(block, index)) count(DROPPED_RESULT_COLUMN);
    else if (value === CALL_STIPEND) count(STIPEND_COLUMN);
  }
  const [first] = block;
  if (column === JUMPI && first?.opcode === JUMPDEST) tests.add(first.pc);
  else if (tests.has(block.at(-2)?.value ?? -1)) count(LOOP_COLUMN);
}

/** Whether the success flag of the call at `index` is popped before anything can have read it. */
function dropsResult(block: BasicBlock, index: number): boolean {
  let depth = 0;
  for (let next = index + 1; next < block.length; next++) {
    const opcode = block[next]?.opcode ?? 0;
    if (opcode === POP) {
      if (depth-- === 0) return true;
    } else if (opcode >= SWAP1 && opcode <= SWAP16) {
      const other = opcode - SWAP1 + 1;
      if (depth === 0) depth = other;
      else if (depth === other) depth = 0;
    } else {
      break;
    }
  }
  return false;
}

/** Shannon entropy, in bits a byte. */
function entropy(bytes: Uint8Array): number {
  const counts = new Uint32Array(256);
  for (const byte of bytes) counts[byte] = (counts[byte] ?? 0) + 1;
  return counts.reduce(
    (sum, count) => (count ? sum - (count / bytes.length) * Math.log2(count / bytes.length) : sum),
    0,
  );
}
