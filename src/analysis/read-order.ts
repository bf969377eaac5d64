import { once } from '../core/once.ts';
import { append, firstFrom, NONE } from '../semantics/collections.ts';
import type { Cell } from './cell.ts';
import type { Event } from './events.ts';
import type { Term } from './term.ts';
import type { Trace } from './trace.ts';

/** When a trace reads what, so that questions about each call and write need not search all of its reads. */
class ReadOrder {
  /** The index of the first read of each cell, and of the first that gives each value. */
  private readonly firsts = new Map<Cell | Term, number>();
  private readonly firstsByRoot = new Map<Cell, number>();
  private readonly byPlace = new Map<Term, number[]>();

  constructor({ reads }: Trace) {
    for (const { index, cell, value } of reads.toReversed()) {
      this.firsts.set(cell, index).set(value, index);
      this.firstsByRoot.set(cell.root, index);
    }
    for (const { index, place } of reads) append(this.byPlace, place, index);
  }

  /** Whether exactly this cell is read, or a read gives this value, earlier than `event`. */
  readsBefore(subject: Cell | Term, event: Event): boolean {
    return (this.firsts.get(subject) ?? event.index) < event.index;
  }

  readsVariableBefore({ root }: Cell, event: Event): boolean {
    return (this.firstsByRoot.get(root) ?? event.index) < event.index;
  }

  readsBetween(place: Term, after: Event, before: Event): boolean {
    const indices: readonly number[] = this.byPlace.get(place) ?? NONE;
    return (indices[firstFrom(indices, Number, after.index + 1)] ?? before.index) < before.index;
  }
}

const findReadOrder = (trace: Trace) => new ReadOrder(trace);

export const readOrderOf = (trace: Trace) => once(trace, findReadOrder);
