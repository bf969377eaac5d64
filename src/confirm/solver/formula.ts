import { bitsOf, isSigned } from '../../analysis/algebra.ts';
import type { Event, OperationEvent } from '../../analysis/events.ts';
import type { Point } from '../../analysis/point.ts';
import { type Interval, rangeOfType } from '../../analysis/ranges-interval.ts';
import type { Term } from '../../analysis/term.ts';
import type { Trace } from '../../analysis/trace.ts';
import type { Type } from '../../semantics/types.ts';
import type { Trust } from './trust.ts';

const WORD = '(_ BitVec 256)';
const PLAIN: Record<string, string> = { '+': 'bvadd', '-': 'bvsub' };

const literal = (value: bigint) => `(_ bv${BigInt.asUintN(256, value)} 256)`;
const ZERO = literal(0n);
const all = (parts: string[]) => `(and true ${parts.join(' ')})`;
const any = (parts: string[]) => `(or false ${parts.join(' ')})`;

/** Short byte arrays are left out, since a term does not show where in the word they lie. */
const isNumber = (type: Type): boolean =>
  type.kind === 'valueType'
    ? isNumber(type.underlying)
    : bitsOf(type) > 0 && (type.kind !== 'fixedBytes' || type.size === 32);

const mayBeNegative = (term: Term) => (term.kind === 'constant' ? term.value < 0n : isSigned(term.type));

function within(word: string, { low, high }: Interval): string {
  return low < 0n
    ? `(and (bvsle ${literal(low)} ${word}) (bvsle ${word} ${literal(high)}))`
    : `(bvule ${word} ${literal(high)})`;
}

/**
 * One trace in SMT-LIB, over 256-bit vectors, such that every real run satisfies it. A loop stands for any one of its
 * iterations, and whatever is not followed exactly can be any value of its type.
 */
export class Formula {
  private readonly lines: string[] = [];
  private readonly words = new Map<Term, string>();
  private readonly truths = new Map<Term, string>();
  private readonly entries: string[] = [];
  private readonly exits: string[] = [];
  private readonly checked = new Map<Point, OperationEvent[]>();
  private count = 0;

  constructor(
    private readonly trace: Trace,
    private readonly trust: Trust,
  ) {
    for (const event of trace.operations) {
      if (trust.isChecked(event) && PLAIN[event.name])
        this.checked.set(event.point, [...(this.checked.get(event.point) ?? []), event]);
    }
  }

  script(goal: string): string {
    return `${this.lines.join('\n')}\n(assert ${goal})`;
  }

  /** The name of each input that the script speaks of. */
  inputs(): Map<Term, string> {
    return new Map([...this.words].filter(([term]) => term.kind === 'parameter' || term.is('msg.value')));
  }

  reaches(event: Event): string {
    this.pass(event.point);
    return all([this.entries[event.point.index] ?? 'true', ...this.checksIn(event.point, event.index)]);
  }

  /** That the run can still end well after `event`. Going round a loop again counts as that. */
  survives(event: Event): string {
    const ends = [...this.trace.exits];
    for (let { loop } = event; loop; loop = loop.loop) if (loop.point.latch) ends.push(loop.point.latch);
    return any(ends.map((point) => this.pass(point)));
  }

  holds(condition: Term, event: Event): string {
    return this.trust.believes(event.point) ? this.truth(condition, event.index) : this.declare('Bool');
  }

  /** That the operation's result is not the mathematical one. */
  wraps(event: OperationEvent): string {
    const { name, type, index, operands, point } = event;
    const [first, second] = operands;
    if (!first || type.kind !== 'integer' || !this.trust.believes(point)) return this.declare('Bool');
    const range = rangeOfType(type);
    const left = this.word(first, index);
    if (name === 'cast' && !type.signed && !mayBeNegative(first)) return `(not ${within(left, range)})`;
    if (!second || type.signed || operands.some(mayBeNegative)) return this.declare('Bool');
    const right = this.word(second, index);
    if (name === '-') return `(bvult ${left} ${right})`;
    if (name === '+') return `(bvugt ${left} (bvsub ${literal(range.high)} ${right}))`;
    if (name !== '*') return this.declare('Bool');
    const factor = operands.find(({ kind, value }) => kind === 'constant' && value > 0n);
    if (factor) return `(bvugt ${factor === first ? right : left} ${literal(range.high / factor.value)})`;
    // Products are beyond the solver, so this only says when both factors are too short to overflow.
    const short = Array.from({ length: 9 }, (_, eighths) => {
      const most = (1n << BigInt((eighths * type.bits) / 8)) - 1n;
      return `(and (bvule ${left} ${literal(most)}) (bvule ${right} ${literal(range.high / (most || 1n))}))`;
    });
    return all([`(not ${any(short)})`, this.declare('Bool')]);
  }

  private checksIn(point: Point, before: number): string[] {
    return (this.checked.get(point) ?? [])
      .filter(({ index }) => index < before)
      .map((event) => `(not ${this.wraps(event)})`);
  }

  /** That the run gets to the end of `last`. A point's predecessors come before it. */
  private pass(last: Point): string {
    for (const point of this.trace.points.slice(this.exits.length, last.index + 1)) {
      const { predecessors, facts, cause } = point;
      const arrives =
        predecessors.length > 0 ? any(predecessors.map(({ index }) => this.exits[index] ?? 'true')) : 'true';
      const known = cause?.kind === 'condition' && this.trust.believes(cause.point) ? facts : [];
      const entry = this.define('Bool', all([arrives, ...known.map((fact) => this.truth(fact, cause?.index ?? 0))]));
      this.entries.push(entry);
      this.exits.push(this.define('Bool', all([entry, ...this.checksIn(point, Number.POSITIVE_INFINITY)])));
    }
    return this.exits[last.index] ?? 'true';
  }

  private truth(term: Term, index: number): string {
    if (!term.isCondition) return `(distinct ${this.word(term, index)} ${ZERO})`;
    const isSteady = this.trust.isSteady(term, index);
    const name = (isSteady && this.truths.get(term)) || this.define('Bool', this.condition(term, index));
    if (isSteady) this.truths.set(term, name);
    return name;
  }

  private condition({ name, left, right, operands }: Term, index: number): string {
    if (name === '&&' || name === '||')
      return (name === '&&' ? all : any)(operands.map((side) => this.truth(side, index)));
    if (operands.some(({ kind, type }) => kind !== 'constant' && !isNumber(type))) return this.declare('Bool');
    const sides = `${this.word(left, index)} ${this.word(right, index)}`;
    if (name === '==' || name === '!=') return `(${name === '==' ? '=' : 'distinct'} ${sides})`;
    return `(bv${operands.some(mayBeNegative) ? 's' : 'u'}${name === '<' ? 'lt' : 'le'} ${sides})`;
  }

  private word(term: Term, index: number): string {
    if (term.kind === 'constant') return literal(term.value);
    if (term.isCondition) return `(ite ${this.truth(term, index)} ${literal(1n)} ${ZERO})`;
    if (!isNumber(term.type)) return this.declare(WORD);
    if (!this.trust.isSteady(term, index)) return this.anyOf(term.type);
    const name = this.words.get(term) ?? this.compute(term, index);
    this.words.set(term, name);
    return name;
  }

  private compute(term: Term, index: number): string {
    const { kind, name, left, right, type, operands } = term;
    if (kind === 'choice') return this.choice(term, index);
    const isUnsigned = type.kind === 'integer' && !type.signed && !operands.some(mayBeNegative);
    if (kind !== 'operation' || !isUnsigned) return this.anyOf(type);
    const word = (operand: Term) => this.word(operand, index);
    const cut = (value: string) =>
      this.define(WORD, type.bits < 256 ? `(bvurem ${value} ${literal(1n << BigInt(type.bits))})` : value);
    if (name === 'cast') return cut(word(left));
    if (PLAIN[name]) return cut(`(${PLAIN[name]} ${word(left)} ${word(right)})`);
    const constant = right.kind === 'constant' && right.value > 0n ? literal(right.value) : undefined;
    if (name === '*' && constant) return cut(`(bvmul ${word(left)} ${constant})`);
    if (name === '/' && constant) return this.define(WORD, `(bvudiv ${word(left)} ${constant})`);
    if (name === '%' && constant) return this.define(WORD, `(bvurem ${word(left)} ${constant})`);
    const result = this.anyOf(type);
    if (name === '/' || name === '%' || name === '>>' || name === '&') this.assume(`(bvule ${result} ${word(left)})`);
    if (name === '%' || name === '&') this.assume(`(bvule ${result} ${word(right)})`);
    return result;
  }

  private choice({ operands, points = [], type }: Term, index: number): string {
    const result = this.anyOf(type);
    const ways = points.map((point) => this.exits[point.index]);
    if (ways.length !== operands.length || ways.includes(undefined)) return result;
    const taken = operands.map((option, at) => `(and ${ways[at]} (= ${result} ${this.word(option, index)}))`);
    this.assume(`(=> ${any(ways as string[])} ${any(taken)})`);
    return result;
  }

  private anyOf(type: Type): string {
    const name = this.declare(WORD);
    if (bitsOf(type) < 256) this.assume(within(name, rangeOfType(type)));
    return name;
  }

  private declare(sort: string): string {
    const name = `v${this.count++}`;
    this.lines.push(`(declare-const ${name} ${sort})`);
    return name;
  }

  private define(sort: string, value: string): string {
    const name = `v${this.count++}`;
    this.lines.push(`(define-fun ${name} () ${sort} ${value})`);
    return name;
  }

  private assume(fact: string): void {
    this.lines.push(`(assert ${fact})`);
  }
}
