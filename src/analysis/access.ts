import { append, NONE } from '../semantics/collections.ts';
import type { Cell } from './cell.ts';
import type { ContractAnalysis } from './contract.ts';
import type { Coverage } from './coverage.ts';
import type { Event, WriteEvent } from './events.ts';
import { Gates } from './gates.ts';
import type { Guard } from './guards.ts';
import { oneTimeCoverage } from './one-time.ts';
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

const OUTSIDERS = CALLER_CHOSEN | Source.Signer;

/** Clearing a role, some of its bits or part of an amount gives nobody more than they had. */
function onlyTakesAway({ value, place }: WriteEvent): boolean {
  const isOld = (term: Term) => term.kind === 'load' && term.left === place;
  const isPartOfOld = (term: Term) => term.is('&') && term.operands.some(isOld);
  return (
    value.equals(0n) ||
    isPartOfOld(value) ||
    (value.is('-') && isOld(value.left)) ||
    (value.is('^') && value.operands.some(isOld) && value.operands.some(isPartOfOld))
  );
}

/** The keys that say whose entry is written. Where a set renumbers one of its own members, the others only pick the set. */
function accountsOf({ place, cell }: WriteEvent): Term[] {
  const keys = place.keys();
  const member = keys.at(-1);
  return member?.kind === 'load' && member.cell?.root === cell.root ? [member] : keys;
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
    const keyedByAccount = new Set<Cell>();
    // A guard that protects no effect makes nothing a privilege.
    const entries = contract.entries.filter((trace) => trace.acts);
    for (const trace of entries) {
      for (const guard of this.guardsOf(trace)) {
        for (const cell of guard.cells) {
          dependents.set(cell, (dependents.get(cell) ?? new Set()).add(trace));
          if (guard.kind !== 'identity') keyedByAccount.add(cell);
        }
      }
    }
    const byRoot = new Map<Cell, Cell[]>();
    for (const cell of dependents.keys()) append(byRoot, cell.root, cell);
    const pending = new Set(byRoot.size > 0 ? entries : NONE);
    for (const trace of pending) {
      pending.delete(trace);
      for (const write of trace.writes) {
        for (const cell of byRoot.get(write.cell.root) ?? NONE) {
          if (this.open.has(cell) || !cell.overlaps(write.cell) || onlyTakesAway(write)) continue;
          if (!this.isOpen(trace, write) || this.isOneTime(trace, write)) continue;
          const account = keyedByAccount.has(cell) ? accountsOf(write) : [];
          if (![write.value, ...account].some((term) => this.isSteered(term))) continue;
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
    return trace.exposure === 'deployment' ? 'deployer' : this.reachWhere(trace, event);
  }

  /** Who can complete the call at all. */
  reachOf(trace: Trace): Reach {
    return trace.exposure === 'deployment' ? 'deployer' : this.reachWhere(trace, undefined);
  }

  /** Whether an outsider can make it happen. */
  isOpen(trace: Trace, event: Event): boolean {
    const reach = this.reach(trace, event);
    return reach === 'anyone' || reach === 'holder';
  }

  /** Whether the caller must be a particular account or have a role, even if outsiders can obtain that standing. */
  isBehindAuthority(trace: Trace, event: Event): boolean {
    return this.gatesOf(trace).authority.covers(event);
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
  guardsOf(trace: Trace): readonly Guard[] {
    return this.gatesOf(trace).guards;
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

  /** Moving up the last member of a set, or installing a successor whom the owner named, lets no outsider in. */
  private isSteered(term: Term): boolean {
    if (term.sources & OUTSIDERS) return true;
    if ((term.sources & Source.State) === 0) return false;
    return term
      .parts('data')
      .some(
        ({ kind, cell }) =>
          kind === 'load' &&
          cell &&
          this.contract
            .writesTo(cell)
            .some(
              ({ trace, event }) =>
                event.value.sources & OUTSIDERS && this.isOpen(trace, event) && !this.isOneTime(trace, event),
            ),
      );
  }

  private reachWhere(trace: Trace, event: Event | undefined): Reach {
    const { any, trusted, trustedOrUnknown } = this.gatesOf(trace);
    if (isCovered(trusted, event)) return 'privileged';
    if (trace.exposure === 'internal') return 'internal';
    if (trace.damaged || isCovered(trustedOrUnknown, event)) return 'unknown';
    return isCovered(any, event) ? 'holder' : 'anyone';
  }

  private gatesOf(trace: Trace): Gates {
    let gates = this.gates.get(trace);
    if (!gates) {
      gates = new Gates(this.contract, trace, this);
      this.gates.set(trace, gates);
    }
    return gates;
  }
}

const isCovered = (coverage: Coverage, event: Event | undefined) =>
  event ? coverage.covers(event) : coverage.coversAll;
