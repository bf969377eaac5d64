import type { Cell } from './cell.ts';
import type { ContractAnalysis } from './contract.ts';
import type { CallEvent, Event, LoopEvent, ReadEvent, WriteEvent } from './events.ts';
import { markBackward, type Point } from './point.ts';
import type { Term } from './term.ts';
import type { Trace } from './trace.ts';

/** What one of the user's loops does in each iteration, at any call depth, apart from the loops inside it. */
export interface LoopEffects {
  trace: Trace;
  loop: LoopEvent;
  points: Set<Point>;
  reads: ReadEvent[];
  writes: WriteEvent[];
  calls: CallEvent[];
  /** With those of the loops inside it. */
  writtenCells: Set<Cell>;
}

export function loopEffects(contract: ContractAnalysis): LoopEffects[] {
  const effects = new Map<LoopEvent, LoopEffects>();
  for (const trace of contract.traces) {
    if (trace.loops.length === 0) continue;
    for (const loop of trace.loops) {
      // Without a latch the body never runs twice.
      if (loop.point.latch && contract.program.isUsers(loop.unit))
        effects.set(loop, {
          trace,
          loop,
          points: repeatedPoints(loop),
          reads: [],
          writes: [],
          calls: [],
          writtenCells: new Set(),
        });
    }
    const around = (event: Event): LoopEffects | undefined => {
      for (let { loop } = event; loop; loop = loop.loop) {
        const found = effects.get(loop);
        if (found?.points.has(event.point)) return found;
      }
      return undefined;
    };
    for (const read of trace.reads) around(read)?.reads.push(read);
    for (const call of trace.calls) around(call)?.calls.push(call);
    for (const write of trace.writes) {
      around(write)?.writes.push(write);
      for (let { loop } = write; loop; loop = loop.loop) effects.get(loop)?.writtenCells.add(write.cell);
    }
  }
  return [...effects.values()];
}

/** The points from which the loop can go round again. Code before a `break` or `return` runs only once. */
function repeatedPoints({ point: header }: LoopEvent): Set<Point> {
  const points = new Set([header]);
  markBackward(header.latch ? [header.latch] : [], (point) => !points.has(point) && Boolean(points.add(point)));
  return points;
}

/** Whether `term` has the same value in every iteration. */
export function isInvariant(term: Term, { loop, writtenCells }: LoopEffects): boolean {
  if (term.born > loop.lastTerm) return false;
  if (writtenCells.size === 0 || term.depth === 0) return true;
  return !term
    .parts()
    .some(({ kind, cell }) => kind === 'load' && cell && [...writtenCells].some((written) => written.overlaps(cell)));
}
