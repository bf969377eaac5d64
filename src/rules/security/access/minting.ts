import type { ContractAnalysis } from '../../../analysis/contract.ts';
import type { Event } from '../../../analysis/events.ts';
import { Source, type Term } from '../../../analysis/term.ts';
import type { Trace } from '../../../analysis/trace.ts';
import { hasAdministrator, isForAnyone, isPaidFor, NAMED } from './exposure.ts';
import { tokenBalances } from './ledgers.ts';
import { paymentsOf } from './payments.ts';
import { unexplainedEntries } from './unexplained.ts';
import { changeOf } from './writes.ts';

export function mintIn(contract: ContractAnalysis, trace: Trace): { event: Event; amount: Term } | undefined {
  const balances = contract.once(tokenBalances);
  const changes = trace.writes.filter(({ cell }) => balances.has(cell));
  if (changes.length === 0) {
    const mint = paymentsOf(trace).find(
      ({ kind, call, to }) => kind === 'mint' && to.sources & NAMED && (call.target.influences & NAMED) === 0,
    );
    return mint && { event: mint.call, amount: mint.amount };
  }
  const credits = changes.flatMap((event) => {
    const change = changeOf(event);
    const isOverwrite =
      !change &&
      changes.length === 1 &&
      !event.value.equals(0n) &&
      !event.value.parts().some(({ cell }) => cell?.keyed);
    return change?.sign === '+' || isOverwrite ? [{ event, amount: change?.amount ?? event.value }] : [];
  });
  return credits.length === changes.length ? credits.find(({ event }) => event.place.sources & NAMED) : undefined;
}

/** Whether a reserve, a cap or the time bounds it. Checks for overflow do not. */
export function hasLimit(contract: ContractAnalysis, trace: Trace): boolean {
  const balances = contract.once(tokenBalances);
  const isOverflowCheck = (fact: Term) =>
    (fact.is('<=') && fact.right.is('+') && fact.right.operands.includes(fact.left)) ||
    fact.parts().some(({ cell }) => cell && balances.has(cell));
  return (
    trace.writes.some((write) => changeOf(write)?.sign === '-') ||
    trace.conditions.some(
      ({ required }) =>
        required && required.influences & (Source.State | Source.Time | Source.Result) && !isOverflowCheck(required),
    )
  );
}

/** Whether it is a token that nobody runs and of which anyone can have any amount, so that its balances are worth nothing. */
export function isFreeToken(contract: ContractAnalysis): boolean {
  const mintsFreely = (trace: Trace) => {
    const mint = mintIn(contract, trace);
    return (
      mint?.event.kind === 'write' &&
      mint.amount.kind === 'parameter' &&
      trace.calls.length === 0 &&
      isForAnyone(contract, trace, mint.event) &&
      !isPaidFor(trace) &&
      !hasLimit(contract, trace)
    );
  };
  return !contract.once(hasAdministrator) && contract.once(unexplainedEntries).some(mintsFreely);
}
