const numbered = (prefix: string, first: number, last: number): string =>
  Array.from({ length: last - first + 1 }, (_, index) => `${prefix}${first + index}`).join(' ');

/** Runs of consecutive opcodes by their first byte: all that solc 0.8.39 knows. */
const RUNS: [number, string][] = [
  [0x00, 'STOP ADD MUL SUB DIV SDIV MOD SMOD ADDMOD MULMOD EXP SIGNEXTEND'],
  [0x10, 'LT GT SLT SGT EQ ISZERO AND OR XOR NOT BYTE SHL SHR SAR CLZ'],
  [0x20, 'KECCAK256'],
  [0x30, 'ADDRESS BALANCE ORIGIN CALLER CALLVALUE CALLDATALOAD CALLDATASIZE CALLDATACOPY'],
  [0x38, 'CODESIZE CODECOPY GASPRICE EXTCODESIZE EXTCODECOPY RETURNDATASIZE RETURNDATACOPY EXTCODEHASH'],
  [0x40, 'BLOCKHASH COINBASE TIMESTAMP NUMBER PREVRANDAO GASLIMIT CHAINID SELFBALANCE BASEFEE BLOBHASH BLOBBASEFEE'],
  [0x4b, 'SLOTNUM'],
  [0x50, 'POP MLOAD MSTORE MSTORE8 SLOAD SSTORE JUMP JUMPI PC MSIZE GAS JUMPDEST TLOAD TSTORE MCOPY'],
  [0x5f, numbered('PUSH', 0, 32)],
  [0x80, numbered('DUP', 1, 16)],
  [0x90, numbered('SWAP', 1, 16)],
  [0xa0, numbered('LOG', 0, 4)],
  [0xf0, 'CREATE CALL CALLCODE RETURN DELEGATECALL CREATE2'],
  [0xfa, 'STATICCALL'],
  [0xfd, 'REVERT INVALID SELFDESTRUCT'],
];

const NAMES = new Map(RUNS.flatMap(([first, names]) => names.split(' ').map((name, index) => [first + index, name])));

const NAME_LIST = Array.from({ length: 256 }, (_, opcode) => NAMES.get(opcode));

/** A byte that no fork defines halts the EVM exactly as `INVALID` does, and goes by that name. */
export function opcodeName(opcode: number): string {
  return NAME_LIST[opcode] ?? 'INVALID';
}

export const CODECOPY = 0x39;
const CODES = new Map([...NAMES].map(([opcode, name]) => [name, opcode]));

/** The byte of an opcode such as `CALL`. */
export function opcodeOf(name: string): number {
  const opcode = CODES.get(name);
  if (opcode === undefined) throw new RangeError(`there is no opcode ${name}`);
  return opcode;
}

export const ISZERO = 0x15;
export const POP = 0x50;
export const JUMP = 0x56;
export const JUMPI = 0x57;
export const JUMPDEST = 0x5b;
export const PUSH0 = 0x5f;
export const PUSH32 = 0x7f;
export const DUP1 = 0x80;
export const SWAP1 = 0x90;
export const SWAP16 = 0x9f;

/** By the number of operands. Those that are not listed take none, or are `DUP` and `SWAP`. */
const TAKERS = [
  '',
  'ISZERO NOT CLZ BALANCE CALLDATALOAD EXTCODESIZE EXTCODEHASH BLOCKHASH BLOBHASH POP MLOAD SLOAD TLOAD JUMP SELFDESTRUCT',
  'ADD MUL SUB DIV SDIV MOD SMOD EXP SIGNEXTEND LT GT SLT SGT EQ AND OR XOR BYTE SHL SHR SAR KECCAK256 ' +
    'MSTORE MSTORE8 SSTORE TSTORE JUMPI LOG0 RETURN REVERT',
  'ADDMOD MULMOD CALLDATACOPY CODECOPY RETURNDATACOPY MCOPY LOG1 CREATE',
  'EXTCODECOPY LOG2 CREATE2',
  'LOG3',
  'LOG4 DELEGATECALL STATICCALL',
  'CALL CALLCODE',
].map((names) => names.split(' '));
const OPERAND_COUNTS = Uint8Array.from({ length: 256 }, (_, opcode) =>
  Math.max(
    0,
    TAKERS.findIndex((names) => names.includes(opcodeName(opcode))),
  ),
);

export function operandCount(opcode: number): number {
  return OPERAND_COUNTS[opcode] ?? 0;
}

const WITHOUT_RESULT = /^(STOP|POP|JUMP.*|.STORE8?|.*COPY|LOG.|RETURN|REVERT|INVALID|SELFDESTRUCT)$/;
const HAS_RESULT = Array.from({ length: 256 }, (_, opcode) => !WITHOUT_RESULT.test(opcodeName(opcode)));

/** Whether it leaves a word in place of its operands. */
export function hasResult(opcode: number): boolean {
  return HAS_RESULT[opcode] === true;
}

/** Whether it only computes a word from its operands. */
export function isOperation(opcode: number): boolean {
  return opcode < 0x20 && operandCount(opcode) > 0;
}

/** How many bytes of data follow the opcode. */
export function immediateSize(opcode: number): number {
  return opcode > PUSH0 && opcode <= PUSH32 ? opcode - PUSH0 : 0;
}

const LEAVING = new Set(['STOP', 'JUMP', 'RETURN', 'REVERT', 'INVALID', 'SELFDESTRUCT']);
const FALLS_THROUGH = Array.from({ length: 256 }, (_, opcode) => !LEAVING.has(opcodeName(opcode)));

/** Whether execution can go on with the next instruction. */
export function fallsThrough(opcode: number): boolean {
  return FALLS_THROUGH[opcode] === true;
}
