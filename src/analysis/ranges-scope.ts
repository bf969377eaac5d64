import { NONE } from '../semantics/collections.ts';
import type { LoopEvent } from './events.ts';
import type { Point } from './point.ts';
import type { Fact, Facts } from './ranges-facts.ts';
import {
  exactly,
  greatest,
  hull,
  type Interval,
  isWithin,
  least,
  narrowed,
  rangeOfType,
  resultsOf,
} from './ranges-interval.ts';
import type { Term } from './term.ts';

/** No loop runs, and no cell is added to, more often than this: the gas would cost more than anyone has. */
export const MOST_REPEATS = (1n << 31n) - 1n;

const ETHER: Interval = { low: 0n, high: (1n << 96n) - 1n };
const LENGTH: Interval = { low: 0n, high: MOST_REPEATS };
const REALISTIC = new Map<string, Interval>([
  ['block.timestamp', { low: 10n ** 9n, high: (1n << 32n) - 1n }],
  ['block.number', { low: 1000n, high: (1n << 32n) - 1n }],
  ['block.chainid', { low: 1n, high: (1n << 53n) - 1n }],
  ['block.gaslimit', { low: 0n, high: (1n << 63n) - 1n }],
  ['msg.gas', { low: 0n, high: (1n << 63n) - 1n }],
  ['tx.gasprice', ETHER],
  ['block.basefee', ETHER],
  ['msg.value', ETHER],
  ['balance', ETHER],
]);
const COMPUTED = new Set(['+', '-', '*', '/', '%', '**', '<<', '>>', '&', '|', '^', 'negate', 'cast']);
/** The steps that one question may take. Past them the answer is the type's range, or "not proved". */
const FUEL = 120;
const CHOICES_ENTERED = 3;

/** What is known of storage from all of its writes. */
export interface StoredRanges {
  ofLoad(load: Term): Interval;
  /** Whether the cell only ever gets the value that `clock`, the time or the block number, had then. */
  isPast(load: Term, clock: Term): boolean;
}

/** What is known of values in the successful runs that pass all of `points`. */
export class Scope {
  private readonly ranges = new Map<Term, Interval>();

  constructor(
    private readonly facts: Facts,
    private readonly stored: StoredRanges,
    private readonly points: readonly Point[],
    private readonly loop: LoopEvent | undefined,
    private readonly tank = { fuel: FUEL },
  ) {}

  /** The values that the term can have, wrapped as the machine wraps them. */
  rangeOf(term: Term): Interval {
    this.tank.fuel = FUEL;
    return this.range(term);
  }

  /** The mathematical results of an operation, before its type wraps them. */
  resultsOf(operation: Term): Interval {
    this.tank.fuel = FUEL;
    return this.results(operation);
  }

  /** Whether the operation is proved to give its mathematical result. */
  isExact(operation: Term): boolean {
    this.tank.fuel = FUEL;
    return this.exact(operation);
  }

  isAtMost(small: Term, large: Term): boolean {
    this.tank.fuel = FUEL;
    return this.atMost(small, large, 4);
  }

  known(term: Term): readonly Fact[] {
    const all = this.facts.about(term);
    let found: Fact[] | undefined;
    for (let at = 0; at < all.length; at++) {
      const fact = all[at] as Fact;
      if (!this.holds(fact, term)) continue;
      if (found) found.push(fact);
      else found = [fact];
    }
    return found ?? NONE;
  }

  private holds({ point, other }: Fact, term: Term): boolean {
    const { facts, points, loop } = this;
    for (let at = 0; at < points.length; at++) {
      if (facts.holds(point, points[at] as Point))
        return (
          !loop || point.index >= loop.point.index || !(facts.changesIn(term, loop) || facts.changesIn(other, loop))
        );
    }
    return false;
  }

  /** The scope of one option of a choice. A new scope starts from nothing, so it is made only where it can know more. */
  private through(choice: Term, at: number): Scope {
    const { facts, points } = this;
    const point = choice.points?.[at];
    const option = choice.operands[at];
    if (!point || !option || points.length > CHOICES_ENTERED) return this;
    const isSpokenOf = (term: Term) => facts.about(term).length > 0;
    return isSpokenOf(option) || (option.kind === 'operation' && option.operands.some(isSpokenOf))
      ? new Scope(facts, this.stored, [...points, point], this.loop, this.tank)
      : this;
  }

  private range(term: Term): Interval {
    if (term.kind === 'constant') return exactly(term.value);
    let range = this.ranges.get(term);
    if (range) return range;
    range = rangeOfType(term.type);
    if (this.tank.fuel-- <= 0) return range;
    // Facts form cycles, which find the answer so far.
    this.ranges.set(term, range);
    range = this.computed(term, range);
    this.ranges.set(term, range);
    for (const { relation, other } of this.known(term)) {
      if (relation !== 'exact') range = narrowed(range, allowedBy(relation, range, this.range(other)));
    }
    this.ranges.set(term, range);
    return range;
  }

  private computed(term: Term, whole: Interval): Interval {
    switch (term.kind) {
      case 'environment':
        return REALISTIC.get(term.name) ?? whole;
      case 'length':
        return LENGTH;
      case 'load':
        return term.left.kind === 'length' ? LENGTH : narrowed(whole, this.stored.ofLoad(term));
      case 'choice':
        return term.operands.map((option, at) => this.through(term, at).range(option)).reduce(hull);
      case 'loop':
        return this.carried(term, whole);
      case 'operation': {
        if (!COMPUTED.has(term.name)) return REALISTIC.get(term.name) ?? whole;
        const results = this.results(term);
        if (isWithin(results, whole)) return results;
        return this.guarded(term) ? narrowed(whole, results) : whole;
      }
      default:
        return whole;
    }
  }

  private results({ name, left, right, operands }: Term): Interval {
    const first = this.range(left);
    return resultsOf(name, first, operands.length > 1 ? this.range(right) : first);
  }

  /** A local that a loop only ever steps up or down. The step is judged by what holds in every iteration. */
  private carried(term: Term, whole: Interval): Interval {
    const latch = term.loop?.point.latch;
    const start = this.range(term.left);
    if (!term.next || !latch) return start;
    const inside = new Scope(this.facts, this.stored, [latch], term.loop, this.tank);
    inside.ranges.set(term, whole);
    let { low, high } = start;
    let mayWrap = false;
    for (const next of term.next.alternatives()) {
      if (next === term) continue;
      const isStep = next.is('+') ? next.operands.includes(term) : next.is('-') && next.left === term;
      if (!isStep) return whole;
      const step = resultsOf(next.name, exactly(0n), inside.range(next.left === term ? next.right : next.left));
      low += least(step.low, 0n) * MOST_REPEATS;
      high += greatest(step.high, 0n) * MOST_REPEATS;
      mayWrap ||= !inside.exact(next);
    }
    return mayWrap && !isWithin({ low, high }, whole) ? whole : narrowed(whole, { low, high });
  }

  private exact(term: Term): boolean {
    return this.isPromised(term) || isWithin(this.results(term), rangeOfType(term.type)) || this.guarded(term);
  }

  /** Checked in so many words, which is the common case and needs no ranges. */
  private isPromised(term: Term): boolean {
    const { left, right } = term;
    if (term.name === '-' && term.variant >= 0) {
      if (this.known(right).some(({ relation, other }) => other === left && relation[0] === '<')) return true;
      if (this.known(left).some(({ relation, other }) => other === right && relation[0] === '>')) return true;
    }
    return this.known(term).some((fact) => fact.relation === 'exact');
  }

  /** Exact by how its operands stand to each other, whatever their size. */
  private guarded(term: Term): boolean {
    if (this.isPromised(term)) return true;
    if (this.tank.fuel-- <= 0) return false;
    const { name, left, right } = term;
    if (term.variant < 0 || term.operands.length < 2) return false;
    if (name === '-') return this.atMost(right, left, 4);
    if (name !== '+' && name !== '*') return false;
    const { high } = rangeOfType(term.type);
    // `b <= limit - a`, or `b <= limit / a`.
    const leavesRoom = (first: Term, second: Term) =>
      this.upperBounds(second).some(
        (room) =>
          room.is(name === '+' ? '-' : '/') &&
          room.right === first &&
          this.range(room.left).high <= high &&
          (name === '*' || this.exact(room)),
      );
    return leavesRoom(left, right) || leavesRoom(right, left);
  }

  private upperBounds(term: Term): Term[] {
    const bounds = [term];
    for (const { relation, other } of this.known(term))
      if (relation === '<' || relation === '<=' || relation === '==') bounds.push(other);
    return bounds;
  }

  private atMost(small: Term, large: Term, depth: number): boolean {
    if (small === large) return true;
    const bounds = this.upperBounds(small);
    if (bounds.includes(large) || this.range(small).high <= this.range(large).low) return true;
    if (depth === 0 || this.tank.fuel-- <= 0) return false;
    if (small.kind === 'load' && large.kind === 'environment' && this.stored.isPast(small, large)) return true;
    if (small.is('msg.gas') && large.is('msg.gas') && small.id > large.id && !this.loop) return true;
    const next = depth - 1;
    return (
      bounds.some((bound) => bound !== small && this.atMost(bound, large, next)) ||
      this.shrinksTo(small, large, next) ||
      this.growsFrom(small, large, next)
    );
  }

  /** Whether `small` is made by lessening something that is at most `large`. */
  private shrinksTo(small: Term, large: Term, depth: number): boolean {
    const { name, left, right } = small;
    if (small.kind === 'choice')
      return small.operands.every((option, at) => this.through(small, at).atMost(option, large, depth));
    if (small.kind !== 'operation' || this.range(left).low < 0n || this.range(right).low < 0n) return false;
    if (name === '-') return this.atMost(left, large, depth) && this.exact(small);
    if (name === '+')
      return right.equals(1n) && this.known(left).some((fact) => fact.relation === '<' && fact.other === large);
    if (name === '%' || name === '&') return this.atMost(left, large, depth) || this.atMost(right, large, depth);
    if (name === '>>' || (name === 'cast' && small.variant >= 0)) return this.atMost(left, large, depth);
    if (name !== '/') return false;
    const isShare = (whole: Term, part: Term) => this.atMost(part, right, 1) && this.atMost(whole, large, depth);
    const isFraction = (product: Term) =>
      product.equals(0n) ||
      (product.is('*') &&
        product.variant >= 0 &&
        (isShare(product.left, product.right) || isShare(product.right, product.left)));
    return left.alternatives().every(isFraction) || this.atMost(left, large, depth);
  }

  /** Whether `large` is made by adding to something that is at least `small`. */
  private growsFrom(small: Term, large: Term, depth: number): boolean {
    const { left, right } = large;
    if (large.kind === 'choice')
      return large.operands.every((option, at) => this.through(large, at).atMost(small, option, depth));
    if (large.variant < 0) return false;
    if (large.is('+'))
      return (this.atMost(small, left, depth) || this.atMost(small, right, depth)) && this.exact(large);
    // `b + c <= a` leaves room for `c` in `a - b`.
    const isBoth = (sum: Term) =>
      sum.is('+') && sum.variant >= 0 && sum.left === (sum.right === small ? right : sum.right === right && small);
    return (
      large.is('-') &&
      this.known(left).some(({ relation, other }) => relation[0] === '>' && isBoth(other) && this.exact(other))
    );
  }
}

function allowedBy(relation: Exclude<Fact['relation'], 'exact'>, own: Interval, other: Interval): Interval {
  switch (relation) {
    case '<':
      return { low: own.low, high: other.high - 1n };
    case '<=':
      return { low: own.low, high: other.high };
    case '>':
      return { low: other.low + 1n, high: own.high };
    case '>=':
      return { low: other.low, high: own.high };
    case '==':
      return other;
    case '!=':
      if (other.low !== other.high) return own;
      return {
        low: own.low === other.low ? own.low + 1n : own.low,
        high: own.high === other.low ? own.high - 1n : own.high,
      };
  }
}
