import { isReceiverHook } from './callees.ts';
import type { Cell } from './cell.ts';
import type { Coverage } from './coverage.ts';
import type { CallEvent, Event, WriteEvent } from './events.ts';
import { Source, type Term } from './term.ts';
import type { Trace } from './trace.ts';
import { loadsIn } from './uses.ts';

/** A modifier from a missing import has no behaviour to judge, so a name this plain is believed. */
const NAMED_AS_LOCK = /reentran|reentry|^_?(lock|mutex)$/i;

const CLOCK = Source.Time | Source.BlockNumber;

function hasNamedLock(trace: Trace): boolean {
  return trace.unknowns.some(({ form, name }) => form === 'modifier' && NAMED_AS_LOCK.test(name));
}

const isFlag = ({ value }: WriteEvent) => (value.sources & (Source.State | Source.Result | Source.Value)) === 0;

/** Whether `later` takes back `earlier`: it releases a lock, restores the old value or reverses a sum. */
export function undoes(later: WriteEvent, earlier: WriteEvent): boolean {
  const { value, place } = later;
  if (place !== earlier.place || value === earlier.value) return false;
  if (isFlag(later) && isFlag(earlier)) return true;
  if (value.kind === 'load' && value.left === place) return true;
  const sum = value.is('+') ? value : earlier.value;
  const difference = sum === value ? earlier.value : value;
  return sum.is('+') && difference.is('-') && sum.operands.includes(difference.right);
}

/** What a trace has put in storage by the time of one call, and which other entry points that shuts. */
export class Locks {
  private readonly held = new Map<Cell, WriteEvent>();
  /** Counters that are compared after the call with what they were before it. */
  private readonly watched = new Set<Cell>();
  /** Checks on a packed word that the run passed and then set a bit of. */
  private readonly spent = new Set<Term>();
  private readonly coverages = [new Map<Trace, Coverage>(), new Map<Trace, Coverage>()] as const;
  private readonly isNamed: boolean;

  constructor(
    private readonly trace: Trace,
    call: CallEvent,
  ) {
    this.isNamed = hasNamedLock(trace);
    const lateWrites = trace.writes.filter((write) => write.index > call.index && !write.cell.keyed);
    for (const write of trace.writes) {
      if (write.index > call.index) break;
      if (!trace.canFollow(call, write)) continue;
      // A lock may be taken on each side of a branch, as when it is transient on some chains only.
      const isHeld =
        trace.alwaysPrecedes(write, call) || (!write.cell.keyed && lateWrites.some((later) => undoes(later, write)));
      if (isHeld) this.held.set(write.cell, write);
      else this.held.delete(write.cell);
    }
    for (const write of [...this.held.values()]) if (this.isBypassed(write, call)) this.held.delete(write.cell);
    for (const write of this.held.values()) {
      if (write.cell.keyed || !write.value.is('|') || !lateWrites.some(({ cell }) => cell === write.cell)) continue;
      for (const fact of write.point.knownFacts())
        if (loadsIn(fact).some(({ cell }) => cell === write.cell)) this.spent.add(fact);
    }
    for (const { required, index } of trace.conditions) {
      if (index < call.index || !required?.is('==')) continue;
      for (const { cell, kind } of required.operands) {
        const set = kind === 'load' && cell && this.held.get(cell);
        if (set && required.operands.includes(set.value)) this.watched.add(set.cell);
      }
    }
  }

  /**
   * Whether a call back into `entry` cannot lastingly perform `event`. A flag kept for each account
   * protects only state that is kept for each account, since an attacker can come back under another address.
   */
  blocks(entry: Trace, event: Event, isKeyed: boolean): boolean {
    if (this.isNamed && hasNamedLock(entry)) return true;
    if (this.watched.size > 0 && entry.writes.some((write) => this.watched.has(write.cell))) return true;
    const known = this.coverages[isKeyed ? 1 : 0];
    let coverage = known.get(entry);
    if (!coverage) {
      if (!this.isTestedBy(entry)) return false;
      coverage = entry.coverage((fact) => this.refutes(fact, isKeyed), Source.State);
      known.set(entry, coverage);
    }
    return coverage.covers(event);
  }

  /** A mark on one item keeps out no call for another item: the next in a sequence, or one that the caller picks. */
  private isBypassed({ cell, place, value }: WriteEvent, call: CallEvent): boolean {
    if (!cell.keyed) return false;
    const keys = place.keys();
    const isCounter = (load: Term) => {
      const step = load.cell && !load.cell.keyed ? this.held.get(load.cell)?.value : undefined;
      return step?.is('+') && step.operands.includes(load);
    };
    if (keys.some((key) => loadsIn(key).some(isCounter))) return true;
    if (!isReceiverHook(call) || value !== call.target) return false;
    const isFreeChoice = (key: Term) =>
      key.sources === Source.Argument &&
      !this.trace.writes.some((late) => late.index > call.index && late.place.keys().includes(key));
    return keys.every(isFreeChoice);
  }

  private isTestedBy(entry: Trace): boolean {
    for (const cell of this.held.keys()) if (entry.readsFrom(cell)) return true;
    return false;
  }

  private refutes(fact: Term, countsKeyed: boolean): boolean {
    if ((fact.sources & Source.State) === 0) return false;
    if (this.spent.has(fact)) return true;
    const heldValue = (side: Term): Term => {
      if (side.is('cast')) return heldValue(side.left);
      const isFirstRead = side.kind === 'load' && side.variant === 0;
      const write = isFirstRead && side.cell && (countsKeyed || !side.cell.keyed) && this.held.get(side.cell);
      return write ? write.value : side;
    };
    const left = heldValue(fact.left);
    const right = heldValue(fact.right);
    if (left === fact.left && right === fact.right) return false;
    if (this.trace.algebra.compare(fact.name, left, right).equals(0n)) return true;
    // An address, a time or a raised count that marks something as taken is not zero, or the address that means "nobody".
    const isIdle = right.equals(0n) || (fact.right.kind === 'constant' && left.type.kind === 'address');
    if (fact.is('==') && isIdle) return left.kind !== 'constant' && !left.is('-');
    // A cooldown, whose stored time has just been set to now or later.
    const isCooldown = right === fact.right && (left.sources & CLOCK) !== 0 && (right.sources & CLOCK) !== 0;
    return isCooldown && (fact.is('<') || (fact.is('<=') && left !== right));
  }
}
