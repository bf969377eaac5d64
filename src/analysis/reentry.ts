import { type Callee, calleeOf, paysOut } from './callees.ts';
import type { Cell } from './cell.ts';
import type { ContractAnalysis } from './contract.ts';
import type { CallEvent, Event, WriteEvent } from './events.ts';
import { Locks, releasesLock } from './locks.ts';
import { Source, type Term } from './term.ts';
import type { Trace } from './trace.ts';

/** Calls looked at in one trace, each at its first expansion. It keeps huge functions linear. */
const MOST_CALLS = 64;

/** A call during which foreign code runs and may call back. */
export interface Opening {
  trace: Trace;
  call: CallEvent;
  callee: Callee;
  locks: Locks;
  /** The writes still to come, without those that release a lock. */
  pending: WriteEvent[];
}

/** How a value from storage matters, from least to most. */
export const Use = { None: 0, Stored: 1, Tested: 2, Paid: 3 } as const;

/** An entry point's most telling use of a cell. */
export interface Reliance {
  trace: Trace;
  event: Event;
  use: number;
}

function findOpenings(contract: ContractAnalysis): Opening[] {
  const openings: Opening[] = [];
  for (const trace of contract.traces) {
    if (trace.exposure === 'deployment') continue;
    let count = 0;
    for (const call of trace.calls) {
      const callee = trace.originals.has(call) ? undefined : calleeOf(contract, trace, call);
      if (!callee) continue;
      if (++count > MOST_CALLS) break;
      const pending = trace.writes.filter(
        (write) => write.index > call.index && trace.canFollow(write, call) && !releasesLock(trace, write, call),
      );
      let locks: Locks | undefined;
      openings.push({
        trace,
        call,
        callee,
        pending,
        get locks() {
          locks ??= new Locks(trace, call);
          return locks;
        },
      });
    }
  }
  return openings;
}

export const openingsOf = (contract: ContractAnalysis): Opening[] => contract.once(findOpenings);

/** The reads of storage that a value is worked out from. */
export function loadsIn(term: Term): Term[] {
  return term.influences & Source.State ? term.parts().filter((part) => part.kind === 'load') : [];
}

/** Each use that a trace makes of storage, by the root of the cell. Adding to a cell is no use of it. */
function usesIn(trace: Trace): Map<Cell, (Reliance & { load: Term })[]> {
  const uses = new Map<Cell, (Reliance & { load: Term })[]>();
  const add = (term: Term, event: Event, use: number, except?: Cell) => {
    for (const load of loadsIn(term)) {
      if (!load.cell || load.cell === except) continue;
      const list = uses.get(load.cell.root);
      if (list) list.push({ trace, event, use, load });
      else uses.set(load.cell.root, [{ trace, event, use, load }]);
    }
  };
  for (const call of trace.calls) {
    const use = paysOut(call) ? Use.Paid : Use.Stored;
    for (const term of call.value ? [call.value, call.target] : call.arguments) add(term, call, use);
  }
  for (const condition of trace.conditions)
    if (!isOverflowCheck(condition.term)) add(condition.term, condition, Use.Tested);
  for (const write of trace.writes) {
    add(write.value, write, Use.Stored, write.cell);
    if (write.form !== 'push') for (const key of write.place.keys()) add(key, write, Use.Stored, write.cell);
  }
  return uses;
}

/** `a <= a + b`, as safe-math libraries test. */
function isOverflowCheck(term: Term): boolean {
  if (term.is('&&')) return isOverflowCheck(term.left) && isOverflowCheck(term.right);
  const { left, right } = term;
  return (right.is('+') && right.operands.includes(left)) || (left.is('+') && left.operands.includes(right));
}

const USES = new WeakMap<Trace, ReturnType<typeof usesIn>>();

export function usesOf(trace: Trace, cell: Cell): (Reliance & { load: Term })[] {
  let uses = USES.get(trace);
  if (!uses) {
    uses = usesIn(trace);
    USES.set(trace, uses);
  }
  return (uses.get(cell.root) ?? []).filter(({ load }) => load.cell?.overlaps(cell));
}

export function isReadOnly({ definition }: Trace): boolean {
  return definition?.mutability === 'view' || definition?.mutability === 'pure';
}

/** Whether the callee can get `event` done while the call is under way. */
export function canReenter(
  contract: ContractAnalysis,
  opening: Opening,
  entry: Trace,
  event: Event,
  cell: Cell,
): boolean {
  if (entry.exposure === 'deployment' || (entry.exposure === 'internal' && entry !== opening.trace)) return false;
  // One who is paid under a role of their own can come back under it.
  const isSameCaller = entry === opening.trace && opening.call.target.is('msg.sender');
  if (contract.access.reach(entry, event) === 'privileged' && !isSameCaller) return false;
  return !opening.locks.blocks(entry, event, cell);
}
