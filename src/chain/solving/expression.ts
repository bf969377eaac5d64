import type { Address } from 'ox/Address';
import type { Hex } from 'ox/Hex';
import { OPERATIONS } from '../../bytecode/words.ts';
import type { SourceSpan } from '../artifact.ts';

/** A part of the contract's storage that a run read. */
export interface StateInput {
  kind: 'state';
  slot: Expression;
  /** The bit at which it starts, in a packed slot. */
  shift: number;
  isAddress: boolean;
  span: SourceSpan | undefined;
}

/** What a run depends on, and another run could change. */
export type Input =
  | { kind: 'argument'; offset: number }
  | { kind: 'sender' | 'value' | 'time' | 'block' }
  /** Of the calldata, which follows from the arguments. */
  | { kind: 'size' }
  | StateInput
  | { kind: 'answer'; from: Address; request: Hex; output: Hex; offset: number }
  | { kind: 'balance'; of: Address }
  /** The size of the code at an address. */
  | { kind: 'code'; at: Expression };

/** A value on the EVM's stack, with how it was computed. */
export interface Expression {
  /** An opcode's name; empty for constants and inputs. */
  op: string;
  operands: readonly Expression[];
  value: bigint;
  /** The inputs in it, other than those that are hashed. */
  leaves: readonly Leaf[];
  size: number;
  input?: Input;
}

export type Leaf = Expression & { input: Input };

const word = (value: bigint) => BigInt.asUintN(256, value);
const signed = (value: bigint) => BigInt.asIntN(256, value);
const NONE: readonly never[] = [];
/** Larger ones are taken as constants, which keeps solving cheap. */
const LARGEST = 400;

export function constant(value: bigint): Expression {
  return { op: '', operands: NONE, value, leaves: NONE, size: 1 };
}

export function leaf(input: Input, value: bigint): Leaf {
  const made: Leaf = { op: '', operands: NONE, value, leaves: NONE, size: 1, input };
  made.leaves = [made];
  return made;
}

export function hash(operands: Expression[], value: bigint): Expression {
  return { op: 'KECCAK256', operands, value, leaves: NONE, size: 1 };
}

export function operation(op: string, operands: Expression[], value: bigint): Expression {
  const [first, second] = operands as [Expression, Expression?];
  const size = 1 + first.size + (second?.size ?? 0);
  if (size > LARGEST) return constant(value);
  const more = second?.leaves.filter((one) => !first.leaves.includes(one)) ?? NONE;
  return { op, operands, value, leaves: more.length > 0 ? [...first.leaves, ...more] : first.leaves, size };
}

/** Its value if `changed` had been `value`. */
export function evaluate(expression: Expression, changed: Leaf, value: bigint): bigint {
  if (expression === changed) return value;
  const compute = OPERATIONS[expression.op];
  if (!compute || !expression.leaves.includes(changed)) return expression.value;
  const [first = 0n, second = 0n] = expression.operands.map((operand) => evaluate(operand, changed, value));
  return word(BigInt(compute(first, second)));
}

/**
 * Values of `changed` that may make the expression `wanted`; `evaluate` tells which do. For an inequality they lie
 * well inside its range first, and then at its edge.
 */
export function invert(expression: Expression, changed: Leaf, wanted: bigint): bigint[] {
  if (expression === changed) return [wanted];
  const { op, operands } = expression;
  const values = operands.flatMap((operand, position) => {
    if (!operand.leaves.includes(changed)) return [];
    const needed = operandsFor(op, position === 0, operand.value, operands[1 - position]?.value ?? 0n, wanted);
    const isTruth = /^(S?[LG]T|EQ|ISZERO)$/.test(operand.op);
    return (isTruth ? needed.slice(0, 1) : needed).flatMap((value) => invert(operand, changed, word(value)));
  });
  return [...new Set(values)].slice(0, 12);
}

function operandsFor(op: string, isFirst: boolean, own: bigint, other: bigint, wanted: bigint): bigint[] {
  switch (op) {
    case 'ISZERO':
      return wanted ? [0n] : [1_000_000n, 1n];
    case 'EQ':
      return wanted ? [other] : [other + 1n, other - 1n];
    case 'LT':
    case 'GT':
    case 'SLT':
    case 'SGT': {
      const gap = wanted ? 1n : 0n;
      const isBelow = (op.endsWith('LT') === isFirst) === (wanted !== 0n);
      return isBelow ? [other / 2n, other - gap] : [other === 0n ? 1_000_000n : other * 2n, other + gap];
    }
    case 'ADD':
      return [wanted - other];
    case 'SUB':
      return [isFirst ? wanted + other : other - wanted];
    case 'MUL':
      return other ? [signed(wanted) / signed(other), signed(wanted) / signed(other) + 1n] : [];
    case 'DIV':
    case 'SDIV':
      return isFirst ? [wanted * other] : [wanted ? other / wanted : other + 1n];
    case 'MOD':
      return isFirst && other ? [own - (own % other) + wanted, own - (own % other) + other + wanted] : [];
    case 'XOR':
      return [wanted ^ other];
    case 'NOT':
      return [~wanted];
    case 'SHL':
      return isFirst || other > 255n ? [] : [wanted >> other];
    case 'SHR':
      return isFirst || other > 255n ? [] : [wanted << other];
    case 'AND':
      return [wanted, own | other];
    default:
      return [wanted];
  }
}

/** The keys and indices that lead to a slot, outermost first, and the slot of the variable that they start from. */
export function placeOf(slot: Expression): { root: bigint; keys: Expression[] } {
  const { op, operands } = slot;
  if (op === 'KECCAK256') {
    const base = operands.at(-1);
    const { root, keys } = base ? placeOf(base) : { root: slot.value, keys: [] };
    return { root, keys: [...keys, ...operands.slice(0, -1).slice(0, 1)] };
  }
  const base = op === 'ADD' ? operands.find(({ value }) => value >> 128n > 0n) : undefined;
  if (!base) return { root: slot.value, keys: [] };
  const { root, keys } = placeOf(base);
  const isElement = base.op === 'KECCAK256' ? base.operands.length === 1 : base.op === '';
  return { root, keys: isElement ? [...keys, ...operands.filter((operand) => operand !== base)] : keys };
}
