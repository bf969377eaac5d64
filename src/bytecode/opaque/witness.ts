import { Random } from '../../core/random.ts';
import { fold, WORD } from '../words.ts';
import { rangeOfResult } from './bounds.ts';
import { isComputed, type Term } from './terms.ts';

const TRIES = 300;
/** Tries build on each other, as a test of several conditions needs, until all inputs are drawn anew. */
const TRIES_A_START = 6;
/** A drawn word has so many random bits, and lies by zero or by a place where words wrap, with or without sign. */
const WIDTHS = [0, 1, 4, 8, 32, 160, 256];
const EDGES = [0n, 0n, WORD, WORD, WORD >> 1n, 1n << 255n];

/**
 * Looks for inputs that make a test true, and for some that make it false, and gives the outcome if it finds only one.
 * It knows no identities: each try works back from the missing outcome to one input. `terms` has operands before
 * their users, and ends with the test.
 */
export function onlyOutcome(terms: readonly Term[], onTry: () => void): boolean | undefined {
  const condition = terms.at(-1) as Term;
  const trial = new Trial(terms);
  let seen: boolean | undefined;
  for (let turn = 0; turn < TRIES; turn++) {
    onTry();
    if (turn % TRIES_A_START > 0) trial.steer(condition, BigInt(!seen));
    else if (turn > 0) trial.restart();
    const outcome = trial.evaluate();
    seen ??= outcome;
    if (outcome === undefined || outcome !== seen) return undefined;
  }
  return seen;
}

function compute(name: string, [first = 0n, second = first, third]: readonly bigint[]): bigint | undefined {
  if (third === undefined) return fold(name, first, second);
  return third && (name === 'ADDMOD' ? first + second : first * second) % third;
}

/** Between them, these undo every opcode that can be undone. */
function inversesOf(wanted: bigint, other: bigint): bigint[] {
  const shift = other & 0xffn;
  return [
    ...[wanted, other, other + 1n, other - 1n, 0n, ~wanted, wanted ^ other],
    ...[
      wanted + other,
      wanted - other,
      other - wanted,
      wanted + (other << 64n),
      wanted * other,
      other && wanted / other,
    ],
    ...[wanted << shift, wanted >> shift, wanted << (248n - 8n * (other & 31n))],
  ].map((word) => word & WORD);
}

/** A word for each term. Inputs start at their least. */
class Trial {
  private readonly words: bigint[] = [];
  private readonly random = new Random(0);

  constructor(private readonly terms: readonly Term[]) {
    for (const { index, name, constant } of terms) this.words[index] = constant ?? rangeOfResult(name)[0];
  }

  /** Whether the last term is other than zero. Undefined if an operation is too costly to tell. */
  evaluate(): boolean | undefined {
    let word: bigint | undefined;
    for (const term of this.terms) {
      word = isComputed(term) ? compute(term.name, this.operandsOf(term)) : this.words[term.index];
      if (word === undefined) return undefined;
      this.words[term.index] = word;
    }
    return word !== 0n;
  }

  restart(): void {
    for (const term of this.terms) if (!isComputed(term)) this.steer(term, this.anyWord());
  }

  /** Changes one input, in the hope that `term` becomes `wanted`. */
  steer(term: Term, wanted: bigint): void {
    if (term.constant !== undefined) return;
    if (!isComputed(term)) {
      const [low, high] = rangeOfResult(term.name);
      const cut = wanted & high;
      this.words[term.index] = cut >= low ? cut : cut + low;
      return;
    }
    const operand = this.pick(term.operands.filter(({ constant }) => constant === undefined));
    if (!operand) return;
    const words = this.operandsOf(term);
    const at = term.operands.indexOf(operand);
    const fitting = inversesOf(wanted, words[1 - at] ?? 1n).filter(
      (word) => compute(term.name, words.with(at, word)) === wanted,
    );
    this.steer(operand, this.pick(fitting) ?? this.anyWord());
  }

  private operandsOf({ operands }: Term): bigint[] {
    return operands.map(({ index }) => this.words[index] ?? 0n);
  }

  private pick<Item>(items: readonly Item[]): Item | undefined {
    return items[this.random.below(items.length)];
  }

  private anyWord(): bigint {
    const width = this.pick(WIDTHS) ?? 0;
    let word = 0n;
    for (let bits = 0; bits < width; bits += 32) word = (word << 32n) | BigInt(this.random.uint32());
    return BigInt.asUintN(width, word) ^ (this.pick(EDGES) ?? 0n);
  }
}
