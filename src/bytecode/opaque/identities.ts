import { WORD } from '../words.ts';
import type { Term } from './terms.ts';

/** Coefficients by monomial. A factor is the AND of the terms whose bits it has; a monomial lists them in order. */
type Polynomial = Map<string, bigint>;
/** A bitwise function as a sum of such factors. The AND of no terms is a word of ones, or -1. */
type BitSum = Map<bigint, bigint>;

const MOST_MONOMIALS = 32;
const MOST_FACTORS = 8;
const BITWISE: Partial<Record<string, bigint[]>> = { AND: [0n, 1n], OR: [1n, -1n], XOR: [1n, -2n] };
const ZERO_IF_EQUAL = new Set(['LT', 'GT', 'SLT', 'SGT', 'XOR']);

function addTo<Key>(sum: Map<Key, bigint>, key: Key, coefficient: bigint): void {
  const total = ((sum.get(key) ?? 0n) + coefficient) & WORD;
  if (total === 0n) sum.delete(key);
  else sum.set(key, total);
}

function sumOf<Key>(...parts: [bigint, Map<Key, bigint>][]): Map<Key, bigint> {
  const sum = new Map<Key, bigint>();
  for (const [times, part] of parts) for (const [key, coefficient] of part) addTo(sum, key, times * coefficient);
  return sum;
}

function productOf<Key>(first: Map<Key, bigint>, second: Map<Key, bigint>, join: (left: Key, right: Key) => Key) {
  const product = new Map<Key, bigint>();
  for (const [left, one] of first) for (const [right, other] of second) addTo(product, join(left, right), one * other);
  return product;
}

const factorsOf = (monomial: string) => monomial.split(' ').filter(Boolean);
const constantOf = (polynomial: Polynomial) =>
  polynomial.size === Number(polynomial.has('')) ? (polynomial.get('') ?? 0n) : undefined;

/**
 * Gives a constant to each term that has one by the laws of rings and of bits, such as `(x ^ y) + 2 * (x & y) - x - y`.
 * `terms` has operands before their users.
 */
export function foldIdentities(terms: readonly Term[]): void {
  const bitSums = new Map<Term, BitSum>();
  /** By the term's bit, so that the AND of one term is that term. */
  const polynomials = new Map<bigint, Polynomial>();
  const bitOf = ({ index }: Term) => 1n << BigInt(index);
  const bitSumOf = (term: Term): BitSum => bitSums.get(term) ?? new Map([[bitOf(term), 1n]]);
  const polynomialOf = (bits: bigint): Polynomial =>
    polynomials.get(bits) ?? new Map([bits === 0n ? ['', WORD] : [String(bits), 1n]]);

  const expand = (term: Term): Polynomial | undefined => {
    const { name, constant } = term;
    const [first, second = first] = term.operands;
    if (constant !== undefined) return sumOf([constant, new Map([['', 1n]])]);
    if (!first || !second) return undefined;
    const [left, right] = [polynomialOf(bitOf(first)), polynomialOf(bitOf(second))];
    const difference = sumOf([1n, left], [-1n, right]);
    const gap = constantOf(difference);
    if (name === 'EQ' && gap !== undefined) return new Map(gap === 0n ? [['', 1n]] : []);
    if (ZERO_IF_EQUAL.has(name) && gap === 0n) return difference;
    if (name === 'SUB') return difference;
    if (name === 'ADD') return sumOf([1n, left], [1n, right]);
    if (name === 'MUL') return productOf(left, right, (one, other) => factorsOf(`${one} ${other}`).sort().join(' '));
    if (name === 'SHL' && first.constant !== undefined && first.constant < 256n) {
      return sumOf([1n << first.constant, right]);
    }
    const [ofEach, ofBoth] = BITWISE[name] ?? [];
    const [one, other] = [bitSumOf(first), bitSumOf(second)];
    let bitSum: BitSum | undefined;
    if (name === 'NOT') bitSum = sumOf([1n, new Map([[0n, 1n]])], [-1n, one]);
    else if (ofEach !== undefined && ofBoth !== undefined) {
      bitSum = sumOf([ofEach, one], [ofEach, other], [ofBoth, productOf(one, other, (left, right) => left | right)]);
    }
    if (!bitSum || bitSum.size > MOST_MONOMIALS) return undefined;
    bitSums.set(term, bitSum);
    return sumOf(...[...bitSum].map(([bits, times]): [bigint, Polynomial] => [times, polynomialOf(bits)]));
  };

  for (const term of terms) {
    const polynomial = expand(term);
    if (!polynomial || polynomial.size > MOST_MONOMIALS) continue;
    if ([...polynomial.keys()].some((monomial) => factorsOf(monomial).length > MOST_FACTORS)) continue;
    polynomials.set(bitOf(term), polynomial);
    term.constant = constantOf(polynomial);
  }
}
