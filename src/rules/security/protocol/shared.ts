import type { ContractAnalysis } from '../../../analysis/contract.ts';
import type { CallEvent, Event } from '../../../analysis/events.ts';
import { isCaller } from '../../../analysis/guards.ts';
import { isReadOnly } from '../../../analysis/reentry.ts';
import type { Term } from '../../../analysis/term.ts';
import type { Trace } from '../../../analysis/trace.ts';

export function changesState(trace: Trace): boolean {
  if (isReadOnly(trace)) return false;
  return trace.writes.length > 0 || trace.unknowns.length > 0 || trace.calls.some((call) => !call.isQuery);
}

/** Whether the callee can make the whole transaction fail. */
export function failureReverts(trace: Trace, { success, index }: CallEvent): boolean {
  if (!success) return true;
  const event = trace.conditions.find((condition) => condition.index > index && condition.term.contains(success));
  if (!event) return false;
  const failure = trace.algebra.not(trace.algebra.truth(success));
  return event.required !== undefined && event.required !== failure;
}

/** Whether an outsider can make it happen, or could if no missing code prevents it. */
export function mayBeOpen({ access }: ContractAnalysis, trace: Trace, event: Event): boolean {
  return access.isOpen(trace, event) || access.reach(trace, event) === 'unknown';
}

/** Whether the event lies behind a check that the caller is no contract, which could undo a bad outcome. */
export function barsContracts(trace: Trace, event: Event): boolean {
  return trace.coverage((fact) => fact.is('==') && isCaller(fact.left) && isCaller(fact.right)).covers(event);
}

/** The comparisons that a condition is made of. */
export function comparisonsIn(condition: Term): Term[] {
  if (condition.isComparison) return [condition];
  return condition.parts('data').filter((part) => part.isComparison);
}

/** A constant, or a variable that is given one at deployment and never changes. */
export function fixedValue(contract: ContractAnalysis, term: Term): bigint | undefined {
  if (term.kind === 'constant') return term.value;
  if (term.kind !== 'load' || !term.cell || term.cell.keyed) return undefined;
  const [only, other] = contract.writesTo(term.cell);
  const isFixed = only?.trace.exposure === 'deployment' && !other && only.event.value.kind === 'constant';
  return isFixed ? only.event.value.value : undefined;
}

/** The result at `position`, also of a call whose declaration is missing and which so has one untyped result. */
export function resultAt({ program }: ContractAnalysis, call: CallEvent, position: number): Term | undefined {
  const [first] = call.results;
  if (call.style !== 'unresolved' || !first) return call.results[position];
  return program.terms.field(first, `${position}`, first.type);
}

/** What the trace stores, sends or gives back. */
export function outputsOf(trace: Trace): Term[] {
  return [
    ...trace.returned,
    ...trace.writes.map((write) => write.value),
    ...trace.calls.flatMap((call) => (call.value ? [call.value, ...call.arguments] : call.arguments)),
    ...trace.unknowns.flatMap((call) => call.arguments),
  ];
}

/** Every term in `terms`, once each, so that many questions cost one walk. */
export function partsOfAll(terms: Iterable<Term>): Set<Term> {
  const found = new Set(terms);
  for (const part of found) {
    for (const operand of part.operands) found.add(operand);
    if (part.next) found.add(part.next);
  }
  return found;
}
