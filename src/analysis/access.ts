import type { Cell } from './cell.ts';
import type { ContractAnalysis } from './contract.ts';
import type { Coverage } from './coverage.ts';
import type { Event } from './events.ts';
import { type Guard, guardOf } from './guards.ts';
import { isClosedToCallers, oneTimeCoverage } from './one-time.ts';
import { CALLER_CHOSEN, Source, type Term } from './term.ts';
import type { Trace } from './trace.ts';

/** Who can make an event happen. */
export type Reach =
  | 'anyone'
  /** Anyone who first gets some standing that is open to all: a balance, a token, a signature of their own. */
  | 'holder'
  /** Missing code may restrict it. */
  | 'unknown'
  | 'privileged'
  | 'deployer'
  /** No entry point reaches it. */
  | 'internal';

interface Gates {
  guards: Map<Term, Guard>;
  any: Coverage;
  trusted: Coverage;
  trustedOrUnknown: Coverage;
}

/**
 * Who can reach what. A guard is a privilege when only the privileged can write the state that it trusts.
 * That is circular, so all state starts out trusted and loses trust until nothing changes.
 */
export class Access {
  private readonly gates = new Map<Trace, Gates>();
  private readonly oneTimes = new Map<Trace, Coverage>();
  private readonly open = new Set<Cell>();

  constructor(private readonly contract: ContractAnalysis) {
    const dependents = new Map<Cell, Set<Trace>>();
    const entries = contract.entries;
    for (const trace of entries) {
      for (const guard of this.guardsOf(trace)) {
        for (const cell of guard.cells) dependents.set(cell, (dependents.get(cell) ?? new Set()).add(trace));
      }
    }
    const byRoot = new Map<Cell, Cell[]>();
    for (const cell of dependents.keys()) byRoot.set(cell.root, [...(byRoot.get(cell.root) ?? []), cell]);
    const pending = new Set(entries);
    for (const trace of pending) {
      pending.delete(trace);
      for (const write of trace.writes) {
        for (const cell of byRoot.get(write.cell.root) ?? []) {
          // Clearing a role or an owner gives nobody a privilege.
          if (this.open.has(cell) || write.value.equals(0n) || !cell.overlaps(write.cell)) continue;
          if (!this.isOpen(trace, write) || this.isOneTime(trace, write)) continue;
          this.open.add(cell);
          for (const dependent of dependents.get(cell) ?? []) {
            this.gates.delete(dependent);
            pending.add(dependent);
          }
        }
      }
    }
  }

  reach(trace: Trace, event: Event): Reach {
    return this.reachWhere(trace, (coverage) => coverage.covers(event));
  }

  /** Who can complete the call at all. */
  reachOf(trace: Trace): Reach {
    return this.reachWhere(trace, (coverage) => coverage.coversAll);
  }

  /** Whether an outsider can make it happen. */
  isOpen(trace: Trace, event: Event): boolean {
    const reach = this.reach(trace, event);
    return reach === 'anyone' || reach === 'holder';
  }

  /** Whether it can happen only once in the contract's life, as in an initializer. */
  isOneTime(trace: Trace, event: Event): boolean {
    let coverage = this.oneTimes.get(trace);
    if (!coverage) {
      coverage = oneTimeCoverage(this.contract, trace);
      this.oneTimes.set(trace, coverage);
    }
    return coverage.covers(event);
  }

  /** Every guard that the trace tests somewhere, whether or not it must pass. */
  guardsOf(trace: Trace): Guard[] {
    return [...this.gatesOf(trace).guards.values()];
  }

  /** Whether outsiders can write a cell that some guard relies on. */
  isOpenAuthority(cell: Cell): boolean {
    return this.open.has(cell);
  }

  isPrivilege({ kind, cells, authority }: Guard): boolean {
    if (kind === 'holding' || kind === 'proof' || kind === 'unknown') return false;
    // The word of a contract that the caller picks is worth nothing.
    const asksChosen =
      authority.sources & Source.Result &&
      authority.parts('data').some((part) => part.call && part.call.target.sources & CALLER_CHOSEN);
    return !asksChosen && !cells.some((cell) => this.open.has(cell));
  }

  private reachWhere(trace: Trace, isCovered: (coverage: Coverage) => boolean): Reach {
    if (trace.exposure === 'deployment') return 'deployer';
    const { any, trusted, trustedOrUnknown } = this.gatesOf(trace);
    if (isCovered(trusted)) return 'privileged';
    if (trace.exposure === 'internal') return 'internal';
    if (trace.damaged || isCovered(trustedOrUnknown)) return 'unknown';
    return isCovered(any) ? 'holder' : 'anyone';
  }

  private gatesOf(trace: Trace): Gates {
    let gates = this.gates.get(trace);
    if (gates) return gates;
    const guards = new Map<Term, Guard>();
    const closed = new Set<Term>();
    const any = trace.coverage((fact) => {
      const guard = guards.get(fact) ?? guardOf(fact);
      if (guard) guards.set(fact, guard);
      else if (isClosedToCallers(this.contract, trace, fact)) closed.add(fact);
      return guard !== undefined || closed.has(fact);
    });
    const where = (accepts: (guard: Guard) => boolean) => {
      if ([...guards.values()].every(accepts)) return any;
      return trace.coverage((fact) => {
        const guard = guards.get(fact) ?? guardOf(fact);
        return guard ? accepts(guard) : closed.has(fact);
      });
    };
    const trusted = where((guard) => this.isPrivilege(guard));
    const hasUnknown = [...guards.values()].some((guard) => guard.kind === 'unknown');
    gates = {
      guards,
      any,
      trusted,
      trustedOrUnknown: hasUnknown ? where((guard) => guard.kind === 'unknown' || this.isPrivilege(guard)) : trusted,
    };
    this.gates.set(trace, gates);
    return gates;
  }
}
