import type { BinaryOperator } from '../syntax/tree.ts';
import type { Type } from './types.ts';

export type Rational = Extract<Type, { kind: 'rational' }>;

/** The compiler's own bound on literal arithmetic. */
export const PRECISION_BITS = 4096;
const TOO_LARGE = 1n << BigInt(PRECISION_BITS);

export function wholeNumber(numerator: bigint, hexDigits?: number): Rational {
  return { kind: 'rational', numerator, denominator: 1n, hexDigits };
}

/** In lowest terms. Undefined for a division by zero and past the precision. */
export function fraction(numerator: bigint, denominator: bigint): Rational | undefined {
  if (denominator === 0n) return undefined;
  if (denominator === 1n) return magnitude(numerator) < TOO_LARGE ? wholeNumber(numerator) : undefined;
  let divisor = magnitude(numerator);
  for (let rest = magnitude(denominator); rest !== 0n; ) [divisor, rest] = [rest, divisor % rest];
  if (denominator < 0n) divisor = -divisor;
  const reduced = { ...wholeNumber(numerator / divisor), denominator: denominator / divisor };
  return magnitude(reduced.numerator) < TOO_LARGE && reduced.denominator < TOO_LARGE ? reduced : undefined;
}

export function bitLength(value: bigint): number {
  return value === 0n ? 0 : magnitude(value).toString(2).length;
}

export function foldUnary(operator: string, { numerator, denominator }: Rational): Rational | undefined {
  if (operator === '-') return fraction(-numerator, denominator);
  if (operator === '+') return fraction(numerator, denominator);
  return operator === '~' && denominator === 1n ? wholeNumber(~numerator) : undefined;
}

export function foldBinary(operator: BinaryOperator, left: Rational, right: Rational): Rational | undefined {
  const { numerator: a, denominator: b } = left;
  const { numerator: c, denominator: d } = right;
  switch (operator) {
    case '+':
      return fraction(a * d + c * b, b * d);
    case '-':
      return fraction(a * d - c * b, b * d);
    case '*':
      return fraction(a * c, b * d);
    case '/':
      return fraction(a * d, b * c);
    case '%':
      return c === 0n ? undefined : fraction((a * d) % (c * b), b * d);
    case '**':
      return d === 1n ? power(left, c) : undefined;
    default:
      return b === 1n && d === 1n ? foldBits(operator, a, c) : undefined;
  }
}

function foldBits(operator: BinaryOperator, left: bigint, right: bigint): Rational | undefined {
  switch (operator) {
    case '&':
      return wholeNumber(left & right);
    case '|':
      return wholeNumber(left | right);
    case '^':
      return wholeNumber(left ^ right);
    case '<<':
      if (left === 0n) return wholeNumber(0n);
      return right >= 0n && right <= PRECISION_BITS ? fraction(left << right, 1n) : undefined;
    case '>>':
      return right >= 0n ? wholeNumber(left >> right) : undefined;
    default:
      return undefined;
  }
}

function power({ numerator, denominator }: Rational, exponent: bigint): Rational | undefined {
  let times = magnitude(exponent);
  const bitsPerFactor = Math.max(bitLength(numerator), bitLength(denominator)) - 1;
  // For 0, 1 and -1 only the parity of the exponent matters.
  if (bitsPerFactor === 0 && times > 2n) times = 2n - (times & 1n);
  if (times * BigInt(bitsPerFactor) > PRECISION_BITS) return undefined;
  const [top, bottom] = [numerator ** times, denominator ** times];
  return exponent < 0n ? fraction(bottom, top) : fraction(top, bottom);
}

function magnitude(value: bigint): bigint {
  return value < 0n ? -value : value;
}
