export const WORD = (1n << 256n) - 1n;

const signed = (value: bigint) => BigInt.asIntN(256, value);

/** Operands come in the order in which they leave the stack. A result may need cutting to a word. */
export const OPERATIONS: Record<string, (first: bigint, second: bigint) => bigint | boolean> = {
  ADD: (first, second) => first + second,
  SUB: (first, second) => first - second,
  MUL: (first, second) => first * second,
  DIV: (first, second) => second && first / second,
  SDIV: (first, second) => second && signed(first) / signed(second),
  MOD: (first, second) => second && first % second,
  LT: (first, second) => first < second,
  GT: (first, second) => first > second,
  SLT: (first, second) => signed(first) < signed(second),
  SGT: (first, second) => signed(first) > signed(second),
  EQ: (first, second) => first === second,
  ISZERO: (first) => first === 0n,
  AND: (first, second) => first & second,
  OR: (first, second) => first | second,
  XOR: (first, second) => first ^ second,
  NOT: (first) => ~first,
  SHL: (first, second) => (first < 256n ? second << first : 0n),
  SHR: (first, second) => (first < 256n ? second >> first : 0n),
  SIGNEXTEND: (first, second) => (first < 31n ? BigInt.asIntN(8 * Number(first) + 8, second) : second),
};

const FOLDED: Partial<Record<string, (first: bigint, second: bigint) => bigint | boolean | undefined>> = {
  ...OPERATIONS,
  SMOD: (first, second) => second && signed(first) % signed(second),
  SAR: (first, second) => signed(second) >> (first < 256n ? first : 256n),
  BYTE: (first, second) => (first < 32n ? (second >> (248n - 8n * first)) & 0xffn : 0n),
  EXP: (first, second) => (second <= (first <= 256n ? 256n : 8n) ? first ** second : undefined),
};

/** The word that an opcode of one or two operands gives. Undefined for other opcodes, and for a costly power. */
export function fold(name: string, first: bigint, second: bigint): bigint | undefined {
  const result = FOLDED[name]?.(first, second);
  return result === undefined ? undefined : BigInt(result) & WORD;
}
