import type { Choose } from '../cases.ts';
import { fold, WORD } from '../words.ts';
import type { Term } from './terms.ts';

/** The least and the greatest that a word can be. */
type Range = readonly [bigint, bigint];

const ANY: Range = [0n, WORD];
const FLAG: Range = [0n, 1n];
const ACCOUNT: Range = [0n, 2n ** 160n - 1n];
const QUANTITY: Range = [0n, 2n ** 64n - 1n];
const RANGES: Partial<Record<string, Range>> = {
  ADDRESS: ACCOUNT,
  CALLER: ACCOUNT,
  ORIGIN: ACCOUNT,
  COINBASE: ACCOUNT,
  CODESIZE: [1n, QUANTITY[1]],
  CALLDATASIZE: QUANTITY,
  RETURNDATASIZE: QUANTITY,
  EXTCODESIZE: QUANTITY,
  MSIZE: QUANTITY,
  GAS: QUANTITY,
  TIMESTAMP: QUANTITY,
  NUMBER: QUANTITY,
  BYTE: [0n, 255n],
  SLT: FLAG,
  SGT: FLAG,
  // Solidity's storage layout rests on the same belief: nobody can find data whose hash is this small.
  KECCAK256: [2n ** 64n, WORD],
};
const RING = new Set(['ADD', 'SUB', 'MUL']);
const BITWISE = new Set(['AND', 'OR', 'XOR', 'NOT']);

export const rangeOfResult = (name: string) => RANGES[name] ?? ANY;

const exactly = (word: bigint): Range => [word, word];
const least = (first: bigint, second: bigint) => (first < second ? first : second);
const onesOver = (word: bigint) => (1n << BigInt(word.toString(2).length)) - 1n;

/** Without wrapping, so that it may pass the ends of a word. */
function rangeInRing(name: string, [low, high]: Range, [otherLow, otherHigh]: Range): Range {
  if (name === 'SUB') return [low - otherHigh, high - otherLow];
  return name === 'ADD' ? [low + otherLow, high + otherHigh] : [low * otherLow, high * otherHigh];
}

const fits = ([low, high]: Range) => low >= 0n && high <= WORD;

/**
 * The ranges of terms in one case of their remainders by `modulus`. The low bits of sums, products and bitwise
 * operations depend only on the low bits of their operands. Any other remainder does so too while nothing wraps.
 */
export class Bounds {
  private readonly ranges: (Range | undefined)[] = [];
  private readonly remainders: (bigint | undefined)[] = [];
  private readonly isOfBits: boolean;

  constructor(
    private readonly modulus: bigint,
    private readonly choose: Choose,
  ) {
    this.isOfBits = (modulus & (modulus - 1n)) === 0n;
  }

  /** Whether it is other than zero, if that is certain. */
  truthOf(term: Term): boolean | undefined {
    const [low, high] = this.rangeOf(term);
    return high === 0n ? false : low > 0n || this.remainderOf(term) > 0n || undefined;
  }

  private rangeOf(term: Term): Range {
    const range = this.ranges[term.index] ?? this.findRange(term);
    this.ranges[term.index] = range;
    return range;
  }

  private remainderOf(term: Term): bigint {
    const remainder = this.remainders[term.index] ?? this.findRemainder(term);
    this.remainders[term.index] = remainder;
    return remainder;
  }

  private findRange({ name, constant, operands: [first, second = first, third] }: Term): Range {
    if (constant !== undefined) return exactly(constant);
    if (!first || !second) return rangeOfResult(name);
    if (third) return [0n, this.rangeOf(third)[1]];
    const [left, right] = [this.rangeOf(first), this.rangeOf(second)];
    const [[low, high], [otherLow, otherHigh]] = [left, right];
    const folded = low === high && otherLow === otherHigh ? fold(name, low, otherLow) : undefined;
    if (folded !== undefined) return exactly(folded);
    if (RING.has(name)) {
      const range = rangeInRing(name, left, right);
      return fits(range) ? range : ANY;
    }
    switch (name) {
      case 'ISZERO': {
        const truth = this.truthOf(first);
        return truth === undefined ? FLAG : exactly(BigInt(!truth));
      }
      case 'EQ':
        return high < otherLow || otherHigh < low || this.remainderOf(first) !== this.remainderOf(second)
          ? exactly(0n)
          : FLAG;
      case 'LT':
        return [BigInt(high < otherLow), BigInt(low < otherHigh)];
      case 'GT':
        return [BigInt(low > otherHigh), BigInt(high > otherLow)];
      case 'AND':
        return this.isOfBits && least(high, otherHigh) < this.modulus
          ? exactly(this.remainderOf(first) & this.remainderOf(second))
          : [0n, least(high, otherHigh)];
      case 'OR':
        return [low + otherLow - least(low, otherLow), onesOver(high | otherHigh)];
      case 'XOR':
        return [0n, onesOver(high | otherHigh)];
      case 'NOT':
        return [WORD - high, WORD - low];
      case 'MOD':
        return otherLow === otherHigh && otherLow > 0n && this.modulus % otherLow === 0n
          ? exactly(this.remainderOf(first) % otherLow)
          : [0n, least(high, otherHigh > 0n ? otherHigh - 1n : 0n)];
      case 'DIV':
        return otherLow > 0n ? [low / otherHigh, high / otherLow] : [0n, high];
      case 'SHR':
        return [fold(name, high, otherLow) ?? 0n, fold(name, low, otherHigh) ?? WORD];
    }
    return rangeOfResult(name);
  }

  private findRemainder(term: Term): bigint {
    const { modulus, isOfBits } = this;
    const [low, high] = this.rangeOf(term);
    if (low === high || modulus === 1n) return low % modulus;
    const { name } = term;
    const [first, second = first] = term.operands;
    if (first && second) {
      const isExact = RING.has(name) && fits(rangeInRing(name, this.rangeOf(first), this.rangeOf(second)));
      if (isExact || (isOfBits && (RING.has(name) || BITWISE.has(name)))) {
        // The modulus that is added keeps a difference above zero.
        return (fold(name, this.remainderOf(first) + modulus, this.remainderOf(second)) ?? 0n) % modulus;
      }
      if (isOfBits && name === 'SHL' && first.constant !== undefined) {
        return (fold(name, first.constant, this.remainderOf(second)) ?? 0n) % modulus;
      }
    }
    return BigInt(this.choose(Number(modulus)));
  }
}
