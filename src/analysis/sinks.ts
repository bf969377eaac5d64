import { once } from '../core/once.ts';
import { append, NONE } from '../semantics/collections.ts';
import type { Cell } from './cell.ts';
import type { CallEvent, ConditionEvent, UnknownEvent, WriteEvent } from './events.ts';
import type { Term } from './term.ts';
import type { Trace } from './trace.ts';

/** An event that acts on a value. */
export type Sink = WriteEvent | CallEvent | ConditionEvent | UnknownEvent;

/** A value with more terms built on it than this is followed only that far. */
const TERMS_FOLLOWED = 200;

/** Where the values of a trace go: the reverse of `Term.parts('data')`. */
export class Destinations {
  private readonly users = new Map<Term, Term[]>();
  private readonly sinks = new Map<Term, Sink[]>();
  private selectors: Set<Term> | undefined;
  private tested: Set<Cell> | undefined;

  constructor(private readonly trace: Trace) {
    for (const write of trace.writes) append(this.sinks, write.value, write);
    for (const condition of trace.conditions) append(this.sinks, condition.term, condition);
    for (const call of [...trace.calls, ...trace.unknowns]) {
      for (const argument of call.arguments) append(this.sinks, argument, call);
      if (call.kind === 'call' && call.value) append(this.sinks, call.value, call);
    }
    const seen = new Set([...this.sinks.keys(), ...trace.returned]);
    for (const term of seen) {
      if (term.kind === 'load' || term.kind === 'result' || term.kind === 'unknown') continue;
      const parts = term.kind === 'index' || term.is('element') ? [term.left] : term.operands;
      for (const part of term.next ? [...parts, term.next] : parts) {
        if (part.kind === 'constant') continue;
        append(this.users, part, term);
        seen.add(part);
      }
    }
  }

  /** Whether it is a key with which storage is read, or a part of a loop's condition. */
  selects(term: Term): boolean {
    const { reads, loops } = this.trace;
    this.selectors ??= new Set([
      ...reads.flatMap((read) => read.place.keys()),
      ...loops.flatMap(
        ({ condition }) => condition?.parts('data').filter((part) => part.type.kind === 'integer') ?? [],
      ),
    ]);
    return this.selectors.has(term);
  }

  /** Whether something read from the cell takes part in a check or a branch. */
  tests(cell: Cell): boolean {
    const { trace } = this;
    this.tested ??= new Set(trace.reads.filter((read) => trace.tests(read.value)).map((read) => read.cell));
    return this.tested.has(cell);
  }

  usersOf(term: Term): readonly Term[] {
    return this.users.get(term) ?? NONE;
  }

  sinksOf(term: Term): readonly Sink[] {
    return this.sinks.get(term) ?? NONE;
  }

  /** Where `term` ends up, going only through the users that `passes` accepts. */
  follow(term: Term, passes: (user: Term, part: Term) => boolean): { sinks: Sink[]; isReturned: boolean } {
    const reached = new Set([term]);
    const sinks: Sink[] = [];
    for (const part of reached) {
      sinks.push(...this.sinksOf(part).slice(0, TERMS_FOLLOWED));
      for (const user of this.usersOf(part).slice(0, TERMS_FOLLOWED)) {
        if (reached.size >= TERMS_FOLLOWED) break;
        if (!reached.has(user) && passes(user, part)) reached.add(user);
      }
    }
    return { sinks, isReturned: this.trace.returned.some((value) => reached.has(value)) };
  }
}

const findDestinations = (trace: Trace) => new Destinations(trace);

export function destinationsOf(trace: Trace): Destinations {
  return once(trace, findDestinations);
}
