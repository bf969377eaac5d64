import type { Cell } from './cell.ts';
import type { Coverage } from './coverage.ts';
import type { CallEvent, Event, WriteEvent } from './events.ts';
import { Source, type Term } from './term.ts';
import type { Trace } from './trace.ts';

/** A modifier from a missing import has no behaviour to judge, so a name this plain is believed. */
const NAMED_AS_LOCK = /reentran|reentry|^_?(lock|mutex)$/i;

export function hasNamedLock(trace: Trace): boolean {
  return trace.unknowns.some(({ form, name }) => form === 'modifier' && NAMED_AS_LOCK.test(name));
}

/** Whether `write` only puts back, after a call, a flag that the same run set before it. */
export function releasesLock(trace: Trace, write: WriteEvent, call: CallEvent): boolean {
  const isFlag = ({ value }: WriteEvent) => (value.sources & (Source.State | Source.Result | Source.Value)) === 0;
  return (
    isFlag(write) &&
    trace.writes.some(
      (set) => set.index < call.index && set.place === write.place && set.value !== write.value && isFlag(set),
    )
  );
}

/** What a trace has put in storage by the time of one call, and which other entry points that shuts. */
export class Locks {
  private readonly held = new Map<Cell, WriteEvent>();
  /** Counters that are compared after the call with what they were before it. */
  private readonly watched = new Set<Cell>();
  private readonly coverages = [new Map<Trace, Coverage>(), new Map<Trace, Coverage>()] as const;
  private readonly isNamed: boolean;

  constructor(
    private readonly trace: Trace,
    call: CallEvent,
  ) {
    this.isNamed = hasNamedLock(trace);
    for (const write of trace.writes) {
      if (write.index > call.index) break;
      if (!trace.canFollow(call, write)) continue;
      // A lock may be taken on each side of a branch, as when it is transient on some chains only.
      const isHeld =
        trace.alwaysPrecedes(write, call) ||
        (!write.cell.keyed && write.frame.owner.kind === 'FunctionDefinition' && isOutside(write, call));
      if (isHeld) this.held.set(write.cell, write);
      else this.held.delete(write.cell);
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
  blocks(entry: Trace, event: Event, guarded: Cell): boolean {
    if (this.isNamed && hasNamedLock(entry)) return true;
    if (this.watched.size > 0 && entry.writes.some((write) => this.watched.has(write.cell))) return true;
    if (this.held.size === 0) return false;
    const known = this.coverages[guarded.keyed ? 1 : 0];
    let coverage = known.get(entry);
    if (!coverage) {
      coverage = entry.coverage((fact) => this.refutes(fact, guarded.keyed));
      known.set(entry, coverage);
    }
    return coverage.covers(event);
  }

  private refutes(fact: Term, countsKeyed: boolean): boolean {
    if ((fact.sources & Source.State) === 0) return false;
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
    // An address, a time or a raised count that marks something as taken is not zero.
    if (fact.is('==') && right.equals(0n)) return left.kind !== 'constant' && !left.is('-');
    // A cooldown: the stored time has just been set to now or later.
    const stored = left === fact.left ? right : left;
    return (
      (stored.sources & (Source.Time | Source.BlockNumber)) !== 0 &&
      stored === left &&
      (right.sources & (Source.Time | Source.BlockNumber)) !== 0 &&
      (fact.is('<') || left !== right)
    );
  }
}

/** Whether the write belongs to a modifier or helper that has no part in making the call. */
function isOutside(write: WriteEvent, call: CallEvent): boolean {
  for (let frame = call.frame; ; frame = frame.parent) {
    if (frame === write.frame) return false;
    if (!frame.parent) return true;
  }
}
