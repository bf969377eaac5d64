import type { Type } from '../semantics/types.ts';
import { bitsOf, isSigned } from './algebra.ts';

/** The whole numbers from `low` to `high`, both included. */
export interface Interval {
  readonly low: bigint;
  readonly high: bigint;
}

/** Stands for any result too large for a word, so that powers need not be worked out. */
const BEYOND = 1n << 257n;
const UNBOUNDED: Interval = { low: -BEYOND, high: BEYOND };
const typeRanges = new Map<number, Interval>();

export const least = (first: bigint, second: bigint) => (first < second ? first : second);
export const greatest = (first: bigint, second: bigint) => (first > second ? first : second);
export const exactly = (value: bigint): Interval => ({ low: value, high: value });

/** What is no number, or is unknown, counts as an unsigned word. */
export function rangeOfType(type: Type): Interval {
  const bits = bitsOf(type) || 256;
  const key = isSigned(type) ? -bits : bits;
  let range = typeRanges.get(key);
  if (!range) {
    const low = key < 0 ? -(1n << BigInt(bits - 1)) : 0n;
    range = { low, high: low + (1n << BigInt(bits)) - 1n };
    typeRanges.set(key, range);
  }
  return range;
}

export function isWithin(inner: Interval, outer: Interval): boolean {
  return inner.low >= outer.low && inner.high <= outer.high;
}

export function hull(first: Interval, second: Interval): Interval {
  return { low: least(first.low, second.low), high: greatest(first.high, second.high) };
}

/** What both hold. If nothing, no run gets here, and `first` does as well as any answer. */
export function narrowed(first: Interval, second: Interval): Interval {
  const low = greatest(first.low, second.low);
  const high = least(first.high, second.high);
  return low <= high ? { low, high } : first;
}

function power(base: bigint, exponent: bigint): bigint {
  if (base <= 1n) return exponent === 0n ? 1n : base;
  return exponent > 256n ? BEYOND : least(base ** exponent, BEYOND);
}

function product(left: Interval, right: Interval): Interval {
  if (left.low >= 0n && right.low >= 0n) return { low: left.low * right.low, high: left.high * right.high };
  const corners = [left.low * right.low, left.low * right.high, left.high * right.low, left.high * right.high];
  return { low: corners.reduce(least), high: corners.reduce(greatest) };
}

function ofNaturals(operator: string, left: Interval, right: Interval): Interval {
  switch (operator) {
    case '/':
      // In assembly a division by zero gives zero.
      return { low: right.low > 0n ? left.low / right.high : 0n, high: left.high / greatest(right.low, 1n) };
    case '%':
      return { low: 0n, high: least(left.high, greatest(right.high - 1n, 0n)) };
    case '**':
      return {
        low: left.low === 0n ? 0n : power(left.low, right.low),
        high: greatest(power(left.high, right.high), 1n),
      };
    case '<<':
      return { low: left.low << least(right.low, 256n), high: left.high << least(right.high, 256n) };
    case '>>':
      return { low: left.low >> least(right.high, 256n), high: left.high >> least(right.low, 256n) };
    case '&':
      return { low: 0n, high: least(left.high, right.high) };
    case '|':
    case '^':
      return { low: 0n, high: (1n << BigInt((left.high | right.high).toString(2).length)) - 1n };
    default:
      return UNBOUNDED;
  }
}

/** The mathematical results of an operation, before its type wraps them. One with a single operand ignores `right`. */
export function resultsOf(operator: string, left: Interval, right: Interval): Interval {
  switch (operator) {
    case '+':
      return { low: left.low + right.low, high: left.high + right.high };
    case '-':
      return { low: left.low - right.high, high: left.high - right.low };
    case '*':
      return product(left, right);
    case 'negate':
      return { low: -left.high, high: -left.low };
    case 'cast':
      return left;
  }
  if (left.low >= 0n && right.low >= 0n) return ofNaturals(operator, left, right);
  if (operator !== '/' && operator !== '%') return UNBOUNDED;
  const largest = greatest(-left.low, left.high) / (operator === '/' ? greatest(right.low, 1n) : 1n);
  return { low: -largest, high: largest };
}
