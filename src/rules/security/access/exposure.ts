import type { ContractAnalysis } from '../../../analysis/contract.ts';
import type { CallEvent, Event } from '../../../analysis/events.ts';
import { delegates } from '../../../analysis/implementations.ts';
import { CALLER, Source, type Term } from '../../../analysis/term.ts';
import type { Trace } from '../../../analysis/trace.ts';
import { once } from '../../../core/once.ts';
import { paymentsOf } from './payments.ts';

/** An account or amount that the caller names or is. */
export const NAMED = CALLER | Source.Argument;

/** The entry points that change something and that outsiders may be able to complete. A base is judged in its heirs, which may add guards. */
export function openEntries(contract: ContractAnalysis): Trace[] {
  if (!contract.isLeaf) return [];
  return contract.entries.filter((trace) => {
    if (trace.writes.length + trace.selfdestructs.length === 0 && trace.calls.every((call) => call.isQuery))
      return false;
    const reach = contract.access.reachOf(trace);
    return reach === 'anyone' || reach === 'holder';
  });
}

const quorumLoops = ({ operations }: Trace) =>
  operations.flatMap(({ name, loop }) => (name === 'ecrecover' && loop?.bound?.sources === Source.State ? loop : []));

/** Whether a stored number of signatures is recovered first. Assembly may hide how each signer is then compared. */
function followsQuorum(trace: Trace, event: Event): boolean {
  return trace.loops.length > 0 && once(trace, quorumLoops).some((loop) => trace.alwaysPrecedes(loop, event));
}

/** Open in its own right. What lies behind an authority that anyone can seize is reported with that authority. */
export function isUnguarded({ access }: ContractAnalysis, trace: Trace, event: Event): boolean {
  const reach = access.reach(trace, event);
  if (reach !== 'anyone' && (reach !== 'holder' || access.isBehindAuthority(trace, event))) return false;
  return !access.isOneTime(trace, event) && !followsQuorum(trace, event);
}

/** Open to every caller, at any time in the contract's life. */
export function isForAnyone(contract: ContractAnalysis, trace: Trace, event: Event): boolean {
  const { access } = contract;
  if (access.reach(trace, event) !== 'anyone' || followsQuorum(trace, event)) return false;
  return !access.isOneTime(trace, event) || isSwitch(contract, trace);
}

/** A flag that does nothing else and can be turned back, as a pause can, marks no initializer. */
function isSwitch(contract: ContractAnalysis, trace: Trace): boolean {
  const [write, ...others] = trace.writes;
  if (!write || others.length > 0 || trace.calls.length > 0 || write.value.kind !== 'constant') return false;
  return contract
    .writesTo(write.cell)
    .some(({ trace: other, event }) => other.exposure === 'entry' && event.value !== write.value);
}

/** Whether the trace runs only by `delegatecall`: it demands that `address(this)` differ from the address stored at deployment. */
export function isThroughProxy(trace: Trace, event: Event): boolean {
  const differs = (fact: Term) =>
    fact.is('!=') &&
    fact.operands.some((side) => side.is('this')) &&
    fact.operands.some((side) => side.cell?.immutable);
  return trace.coverage(differs).covers(event);
}

/** Whether no entry point writes storage. Such code may be meant to run by `delegatecall`, on another account's funds. */
export function isStateless({ entries }: ContractAnalysis): boolean {
  return entries.every(({ writes }) => writes.length === 0);
}

/** Whether the contract has any notion of an administrator. */
export function hasAdministrator({ entries, access }: ContractAnalysis): boolean {
  return entries.some(
    (trace) => trace.writes.length + trace.calls.length > 0 && access.reachOf(trace) === 'privileged',
  );
}

/** Whether the caller hands over ether or tokens. */
export function isPaidFor(trace: Trace): boolean {
  const usesValue = (term: Term | undefined) => term !== undefined && (term.influences & Source.Value) !== 0;
  return (
    (trace.payable &&
      (trace.conditions.some(({ term }) => usesValue(term)) ||
        trace.writes.some(({ value }) => usesValue(value)) ||
        trace.calls.some((call) => usesValue(call.value)))) ||
    paymentsOf(trace).some(({ from }) => from !== undefined)
  );
}

/** Whether the caller's address decides, or is recorded in, anything that the trace does. */
export function involvesCaller(trace: Trace): boolean {
  const has = (term: Term) => (term.influences & (CALLER | Source.Signer)) !== 0;
  return (
    trace.conditions.some(({ term }) => has(term)) ||
    trace.writes.some(({ place, value, cell }) => has(place) || (cell.keyed && has(value))) ||
    trace.calls.some((call) => has(call.target) || call.arguments.some(has))
  );
}

export function isAddress({ type }: Term): boolean {
  return type.kind === 'address' || type.kind === 'contract';
}

/** Whether other code runs on this contract's storage. */
export const isDelegation = (call: CallEvent) => delegates(call) && !call.target.is('this');
