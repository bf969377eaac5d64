import type { Cell } from './cell.ts';
import type { ReadEvent, WriteEvent } from './events.ts';
import type { Trace } from './trace.ts';

export interface Occurrence<Kind> {
  trace: Trace;
  event: Kind;
}

/** The reads or the writes of some traces, by the storage that they touch. */
export class CellIndex<Kind extends ReadEvent | WriteEvent> {
  private readonly byRoot = new Map<Cell, Occurrence<Kind>[]>();
  private readonly byCell = new Map<Cell, Occurrence<Kind>[]>();

  constructor(traces: Trace[], eventsOf: (trace: Trace) => Kind[]) {
    for (const trace of traces) {
      for (const event of eventsOf(trace)) {
        const list = this.byRoot.get(event.cell.root);
        if (list) list.push({ trace, event });
        else this.byRoot.set(event.cell.root, [{ trace, event }]);
      }
    }
  }

  overlapping(cell: Cell): readonly Occurrence<Kind>[] {
    let found = cell === cell.root ? this.byRoot.get(cell) : this.byCell.get(cell);
    if (!found) {
      found = this.byRoot.get(cell.root)?.filter(({ event }) => event.cell.overlaps(cell)) ?? [];
      this.byCell.set(cell, found);
    }
    return found;
  }
}
