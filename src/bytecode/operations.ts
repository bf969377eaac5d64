import { BLOCK_DATA, CHOSEN, From, isGuard, type Meaning, mix, union, Value } from './value.ts';
import { fold } from './words.ts';

/** Moduli that cut time into calendar units. */
const CALENDAR = new Set([7n, 12n, 24n, 30n, 60n]);
const LARGEST_DIE = 1000n;

/** The result of an opcode that only computes. For one operand, `second` is `first`. */
export function operate(name: string, opcode: number, pc: number, first: Value, second: Value): Value {
  if (first.constant !== undefined && second.constant !== undefined) {
    const constant = fold(name, first.constant, second.constant);
    if (constant !== undefined) {
      return constant === first.constant ? first : constant === second.constant ? second : Value.of(constant);
    }
  }
  const kept = keptOperand(name, first, second);
  if (kept) return kept;
  if (name === 'ISZERO' && first.meaning) return first.meaningThat(first.meaning, !first.isNegated);

  const shapes = name === 'ADD' || name === 'MUL' ? first.shape + second.shape : mix(first.shape, second.shape);
  const result = new Value(first.sources | second.sources, union(first.marks, second.marks), mix(opcode, shapes | 0));
  result.left = first.shape;
  result.right = second.shape;
  switch (name) {
    case 'ADD':
      result.cell = cellOfSum(first, second) || cellOfSum(second, first);
      break;
    // Vyper tests the selector and the payment together with the size of the call data.
    case 'AND':
    case 'OR': {
      const kind = name === 'AND' ? 'selector' : 'payment';
      result.meaning = [first, second].find(({ meaning, isNegated }) => meaning?.kind === kind && !isNegated)?.meaning;
      break;
    }
    case 'MOD':
    case 'SMOD':
      if (isDraw(first, second)) result.sources |= From.Draw;
      break;
    case 'ISZERO':
      if (first.sources === From.Selector) result.meaning = { kind: 'selector', selector: 0 };
      break;
    case 'EQ':
    case 'SUB':
    case 'XOR':
      if (name !== 'SUB' || !isReckoning(result, first, second)) {
        if (!equate(result, pc, first, second)) equate(result, pc, second, first);
      }
      if (result.meaning && name !== 'EQ') result.isNegated = !result.isNegated;
      break;
    case 'GT':
    case 'LT': {
      const [greater, lesser] = name === 'GT' ? [first, second] : [second, first];
      if (lesser.constant === 0n && !greater.isNegated) result.meaning = greater.meaning;
    }
  }
  return result;
}

/** Whether a difference is one of stored amounts. The optimiser also subtracts to compare, as a rank with a constant. */
function isReckoning({ sources }: Value, first: Value, second: Value): boolean {
  const hasConstant = first.constant !== undefined || second.constant !== undefined;
  return (sources & From.Storage) !== 0 && (sources & CHOSEN) === 0 && !hasConstant;
}

/** Masks and shifts by constants pack, unpack and clean a word, and leave it what it was. */
function keptOperand(name: string, first: Value, second: Value): Value | undefined {
  const [mask, other] = first.constant === undefined ? [second.constant, first] : [first.constant, second];
  if (mask === undefined || other.constant !== undefined) return undefined;
  switch (name) {
    case 'AND':
      if (mask === 0n) return Value.of(0n);
      // A mask of ones only; one that picks other bits makes a new word.
      return (mask & (mask + 1n)) === 0n || other.sources === From.Selector ? forget(other) : undefined;
    case 'SHR':
      return other === second ? forget(other) : undefined;
    case 'DIV':
      return other === first && mask > 0n && (mask & (mask - 1n)) === 0n ? forget(other) : undefined;
    case 'MUL':
      return mask === 0n ? Value.of(0n) : mask === 1n && other.meaning?.kind === 'payment' ? other : undefined;
    case 'ADD':
    case 'OR':
      return mask === 0n ? other : undefined;
  }
  return undefined;
}

/** Part of a word that is known to be other than zero may still be zero. */
function forget(value: Value): Value {
  return value.meaning?.kind === 'known' ? value.meaningThat(undefined, false) : value;
}

function cellOfSum(base: Value, offset: Value): number {
  if (base.cell !== 0) return offset.constant === undefined ? base.cell : mix(base.cell, offset.shape);
  // The optimiser works out where an array's elements start.
  return base.constant !== undefined && base.constant >> 200n !== 0n && offset.cell === 0 ? base.shape : 0;
}

function isDraw({ sources }: Value, modulus: Value): boolean {
  if ((sources & BLOCK_DATA) === 0) return false;
  if (sources & (From.Entropy | From.Digest)) return true;
  const { constant } = modulus;
  const isBare = (sources & ~BLOCK_DATA) === 0;
  return isBare && constant !== undefined && constant <= LARGEST_DIE && !CALENDAR.has(constant);
}

/** Gives `result` the meaning of `subject == other`, if that has one. */
function equate(result: Value, pc: number, subject: Value, other: Value): boolean {
  result.meaning = meaningOfEquality(pc, subject, other);
  if (!result.meaning && isGuard(subject.meaning) && other.constant !== undefined) {
    result.meaning = subject.meaning;
    result.isNegated = subject.isNegated !== (other.constant === 0n);
  }
  return result.meaning !== undefined;
}

function meaningOfEquality(pc: number, { sources }: Value, other: Value): Meaning | undefined {
  if (sources === From.Selector && other.constant !== undefined) {
    // Compared as a number, or as `bytes4`.
    const selector = other.constant % (1n << 224n) === 0n ? other.constant >> 224n : other.constant;
    if (selector > 0xffffffffn) return undefined;
    return { kind: 'selector', selector: Number(selector) };
  }
  // A trusted forwarder may name the sender at the end of the call data.
  const isCaller = (sources & From.Caller) !== 0 && (sources & ~(From.Caller | From.Argument)) === 0;
  if (!isCaller && sources !== From.Origin) return undefined;
  if (other.constant === 0n || other.sources & (CHOSEN | From.ChosenEntry | From.CallerEntry)) return undefined;
  return { kind: isCaller ? 'identity' : 'origin', pc, trusts: other.marks };
}
