import { append } from '../semantics/collections.ts';
import { type Callee, calleeOf, hiddenCall } from './callees.ts';
import type { Cell } from './cell.ts';
import type { ContractAnalysis } from './contract.ts';
import type { CallEvent, Event, WriteEvent } from './events.ts';
import { isCaller } from './guards.ts';
import { Locks, undoes } from './locks.ts';
import { isSetBySibling } from './shared-storage.ts';
import { Source, type Term } from './term.ts';
import type { Trace } from './trace.ts';

/** Calls looked at in one trace, and entry points tried for one call. They keep huge contracts linear. */
const MOST_CALLS = 64;
export const MOST_ENTRIES = 32;
const ROLLBACK_DEPTH = 8;
const WRITES_COMPARED = 4;
/** With less, a callee can hardly call back and move funds. */
const GAS_FOR_ATTACK = 40_000n;

const isDirectCaller = (fact: Term) =>
  fact.is('==') && fact.operands.some((side) => side.is('tx.origin')) && fact.operands.every(isCaller);

function repeatsOrUndoes(write: WriteEvent, earlier: readonly WriteEvent[]): boolean {
  for (let at = Math.max(0, earlier.length - WRITES_COMPARED); at < earlier.length; at++) {
    const first = earlier[at] as WriteEvent;
    if (first.span === write.span || undoes(write, first)) return true;
  }
  return false;
}

/** A call during which foreign code runs and may call back. */
export class Opening {
  private locks: Locks | undefined;
  private lateWrites: WriteEvent[] | undefined;

  constructor(
    private readonly contract: ContractAnalysis,
    readonly trace: Trace,
    readonly call: CallEvent,
    readonly callee: Callee,
  ) {}

  /** Whether an outsider can start the call and is sure to get control in it. */
  get isExposed(): boolean {
    const { callee, trace, call } = this;
    if ((callee !== 'outsider' && callee !== 'hook') || !this.contract.access.isOpen(trace, call)) return false;
    if (call.gas?.kind === 'constant' && call.gas.value < GAS_FOR_ATTACK) return false;
    // A module works only behind its proxy, whose locks are not in this trace.
    if (call.target.cell && isSetBySibling(this.contract, call.target.cell)) return false;
    return !this.contract.access.isOneTime(trace, call) && !trace.coverage(isDirectCaller, Source.Origin).covers(call);
  }

  /** The writes still to come, without those that take back an earlier one or repeat it for the next item. */
  get pending(): WriteEvent[] {
    if (this.lateWrites) return this.lateWrites;
    const { trace, call } = this;
    const done = new Map<Term, WriteEvent[]>();
    const isRollback = ({ point }: WriteEvent) =>
      call.success !== undefined &&
      point.knownFacts(ROLLBACK_DEPTH).some((fact) => fact.is('==') && fact.left === call.success);
    this.lateWrites = trace.writes.filter((write) => {
      if (write.index < call.index) append(done, write.place, write);
      if (write.index < call.index || !trace.canFollow(write, call)) return false;
      const earlier = done.get(write.place);
      return !earlier || !(repeatsOrUndoes(write, earlier) || isRollback(write));
    });
    return this.lateWrites;
  }

  precedes(event: Event): boolean {
    return event.index > this.call.index && this.trace.canFollow(event, this.call);
  }

  follows(event: Event): boolean {
    return event.index < this.call.index && this.trace.canFollow(this.call, event);
  }

  /** Whether the callee can get `event` of `entry` done while the call is under way. `cell` is the state at stake. */
  admits(entry: Trace, event: Event, cell?: Cell): boolean {
    const { trace, call } = this;
    if (entry.exposure !== 'entry' && entry !== trace) return false;
    // The account that a privileged call pays may be the one that holds the privilege.
    const isSameCaller = entry === trace && (isCaller(call.target) || (call.value && call.target.kind === 'parameter'));
    if (!isSameCaller && this.contract.access.reach(entry, event) === 'privileged') return false;
    this.locks ??= new Locks(trace, call);
    return !this.locks.blocks(entry, event, cell?.keyed ?? false);
  }
}

function findOpenings(contract: ContractAnalysis): Opening[] {
  const openings: Opening[] = [];
  for (const trace of contract.traces) {
    if (trace.exposure === 'deployment') continue;
    const limit = openings.length + MOST_CALLS;
    const calls =
      trace.unknowns.length > 0
        ? [...trace.calls, ...trace.unknowns.flatMap((event) => hiddenCall(event) ?? [])]
        : trace.calls;
    for (const call of calls) {
      const callee = trace.originals?.has(call) ? undefined : calleeOf(contract, trace, call);
      if (callee && openings.push(new Opening(contract, trace, call, callee)) === limit) break;
    }
  }
  return openings;
}

export const openingsOf = (contract: ContractAnalysis): Opening[] => contract.once(findOpenings);

export function isReadOnly({ definition }: Trace): boolean {
  return definition?.mutability === 'view' || definition?.mutability === 'pure';
}
