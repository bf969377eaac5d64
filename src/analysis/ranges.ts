import { once } from '../core/once.ts';
import type { Cell } from './cell.ts';
import type { ContractAnalysis } from './contract.ts';
import type { Event, WriteEvent } from './events.ts';
import type { Point } from './point.ts';
import { Facts } from './ranges-facts.ts';
import { exactly, greatest, hull, type Interval, least, narrowed, rangeOfType, resultsOf } from './ranges-interval.ts';
import { MOST_REPEATS, Scope, type StoredRanges } from './ranges-scope.ts';
import type { Term } from './term.ts';
import type { Trace } from './trace.ts';

/** A cell with more writes than this, or behind a longer chain of cells, is taken to hold anything. */
const WRITES_READ = 64;
const DEEPEST_CHAIN = 8;

/** A write that adds `amount` to what its place held, or takes it away. */
export interface Adjustment {
  write: WriteEvent;
  isCredit: boolean;
  amount: Term;
}

export function adjustmentOf(write: WriteEvent): Adjustment | undefined {
  const { value, place } = write;
  // After an earlier adjustment in the same call, the old value is that one's result.
  const isOld = (term: Term): boolean =>
    term.kind === 'load'
      ? term.left === place
      : (term.is('+') || term.is('-')) && (isOld(term.left) || isOld(term.right));
  if ((!value.is('+') && !value.is('-')) || value.depth > 16) return undefined;
  const isCredit = value.name === '+';
  if (isOld(value.left)) return { write, isCredit, amount: value.right };
  return isCredit && isOld(value.right) ? { write, isCredit, amount: value.left } : undefined;
}

const findFacts = (trace: Trace) => new Facts(trace);
const findAdjustments = (trace: Trace) => trace.writes.flatMap((write) => adjustmentOf(write) ?? []);

/**
 * The values that a contract's numbers can take. Times, amounts of ether, lengths and counts of repeats are held to
 * realistic bounds, and storage is described as it is until a subtraction from it first wraps.
 */
export class Ranges implements StoredRanges {
  private readonly cells = new Map<Cell, Interval>();
  private readonly clocks = new Map<Cell, Term | undefined>();
  private chain = 0;

  constructor(private readonly contract: ContractAnalysis) {}

  /** What is known at `event`, in the runs that also pass the points in `also`. */
  at(trace: Trace, event: Event, ...also: Point[]): Scope {
    return new Scope(once(trace, findFacts), this, [event.point, ...also], event.loop);
  }

  adjustments(trace: Trace): Adjustment[] {
    return once(trace, findAdjustments);
  }

  ofLoad({ cell, type }: Term): Interval {
    const whole = rangeOfType(type);
    if (!cell || this.chain >= DEEPEST_CHAIN) return whole;
    let range = this.cells.get(cell);
    if (range) return range;
    this.cells.set(cell, whole);
    this.chain++;
    range = this.fromWrites(cell, whole);
    this.chain--;
    this.cells.set(cell, range);
    return range;
  }

  isPast({ cell }: Term, clock: Term): boolean {
    if (!cell || !(clock.is('block.timestamp') || clock.is('block.number'))) return false;
    if (!this.clocks.has(cell)) {
      const values = new Set<Term>();
      for (const { event } of this.contract.writesTo(cell))
        if (!event.value.equals(0n)) values.add(event.value.is('cast') ? event.value.left : event.value);
      this.clocks.set(cell, values.size === 1 ? [...values][0] : undefined);
    }
    return this.clocks.get(cell) === clock;
  }

  private fromWrites(cell: Cell, whole: Interval): Interval {
    const { contract } = this;
    const isAllSeen =
      contract.isWhole && (cell.variable?.container === contract.definition || !contract.model.hasMissingBase);
    const writes = cell.variable && isAllSeen ? contract.writesTo(cell) : [];
    if (writes.length === 0 || writes.length > WRITES_READ) return whole;
    const isSetFromStart =
      !cell.keyed &&
      writes.some(
        ({ trace, event }) =>
          trace.exposure === 'deployment' && trace.exits.every((exit) => event.point.dominates(exit)),
      );
    let assigned = isSetFromStart ? undefined : exactly(0n);
    let steps = exactly(0n);
    let isPooled = false;
    for (const { trace, event } of writes) {
      if (event.cell !== cell && !event.value.equals(0n)) return whole;
      const scope = this.at(trace, event);
      const change = adjustmentOf(event);
      if (change && !change.isCredit && whole.low === 0n) steps = hull(steps, exactly(-whole.high));
      else if (change && this.isMove(trace, change, scope)) isPooled = true;
      else {
        const value = scope.rangeOf(event.value);
        if (change && value.high === whole.high) {
          steps = hull(steps, resultsOf(event.value.name, exactly(0n), scope.rangeOf(change.amount)));
        } else assigned = assigned ? hull(assigned, value) : value;
      }
    }
    const start = assigned ?? exactly(0n);
    const high = start.high * (isPooled ? MOST_REPEATS : 1n) + steps.high * MOST_REPEATS;
    const low = greatest(start.low + steps.low * MOST_REPEATS, whole.low);
    return high > whole.high ? whole : narrowed(whole, { low: least(low, high), high });
  }

  /** A credit of no more than the same call takes from another key of the same cell. */
  private isMove(trace: Trace, { write, amount }: Adjustment, scope: Scope): boolean {
    return (
      write.cell.keyed &&
      this.adjustments(trace)
        .slice(0, WRITES_READ)
        .some((debit) => !debit.isCredit && debit.write.cell === write.cell && scope.isAtMost(amount, debit.amount))
    );
  }
}

const analyseRanges = (contract: ContractAnalysis) => new Ranges(contract);

export const rangesOf = (contract: ContractAnalysis): Ranges => contract.once(analyseRanges);
