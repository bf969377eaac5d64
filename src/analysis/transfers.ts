import { once } from '../core/once.ts';
import { NONE } from '../semantics/collections.ts';
import type { CallEvent } from './events.ts';
import { Source, type Term } from './term.ts';
import type { Trace } from './trace.ts';

/** A movement of ether or of a fungible token, however it is written. */
export interface Transfer {
  event: CallEvent;
  /** Undefined for ether. */
  token: Term | undefined;
  /** Undefined when the contract itself pays. */
  from: Term | undefined;
  to: Term;
  amount: Term;
}

/** How many of the arguments are accounts and the amount. The `safe` forms show only where their library is missing. */
const TOKEN_FUNCTIONS = new Map([
  ['transfer', 2],
  ['safeTransfer', 2],
  ['transferFrom', 3],
  ['safeTransferFrom', 3],
]);

/** `transfer` or `transferFrom` as ERC-20 has them, whatever the arguments. A declared `safe` form is another standard's. */
export function isTokenMove({ form, name, style }: CallEvent): boolean {
  return form === 'call' && TOKEN_FUNCTIONS.has(name) && (style === 'unresolved' || !name.startsWith('safe'));
}

/** Whether tokens come into the contract. */
export function pullsIn(call: CallEvent): boolean {
  return (
    isTokenMove(call) && call.name.endsWith('From') && call.arguments.slice(1).some((account) => account.is('this'))
  );
}

/** Whether ether or tokens go from the contract to someone else. */
export function paysOut(call: CallEvent): boolean {
  // Change and fees come out of what the caller has just paid.
  if (call.value) return (call.value.sources & Source.Value) === 0;
  if (call.form !== 'call') return false;
  if (/^(safeT|t)ransferFrom$|^safeBatchTransferFrom$/.test(call.name)) return call.arguments[0]?.is('this') ?? false;
  return isTokenMove(call) || call.name === 'mint' || call.name === 'sendValue';
}

/** ERC-721's `safeTransferFrom`, which has no amount. */
export function movesItem({ name, style, arguments: values }: CallEvent): boolean {
  return name === 'safeTransferFrom' && style === 'typed' && values.length < 5;
}

function tokenTransfer(event: CallEvent, [token, ...values]: readonly Term[]): Transfer | undefined {
  if (TOKEN_FUNCTIONS.get(event.name) !== values.length) return undefined;
  const [amount, to, from] = values.reverse();
  return token && amount && to && { event, token, from: from?.is('this') ? undefined : from, to, amount };
}

export function transferBy(call: CallEvent): Transfer | undefined {
  if (call.form === 'create') return undefined;
  if (call.value) return { event: call, token: undefined, from: undefined, to: call.target, amount: call.value };
  const [amount] = call.arguments;
  // `recipient.transfer(amount)`, where a missing import hides that the recipient is an address.
  if (amount && call.style === 'unresolved' && call.name === 'transfer' && call.arguments.length === 1)
    return { event: call, token: undefined, from: undefined, to: call.target, amount };
  return TOKEN_FUNCTIONS.has(call.name) ? tokenTransfer(call, [call.target, ...call.arguments]) : undefined;
}

const findTransfers = (trace: Trace) => trace.calls.flatMap((call) => transferBy(call) ?? []);

export function transfersIn(trace: Trace): readonly Transfer[] {
  return trace.calls.length === 0 ? NONE : once(trace, findTransfers);
}

const findPayouts = (trace: Trace) => transfersIn(trace).filter(({ from, to }) => !from && !to.is('this'));

/** What the contract pays to others out of its own funds. */
export function payoutsIn(trace: Trace): readonly Transfer[] {
  return trace.calls.length === 0 ? NONE : once(trace, findPayouts);
}

/** Whether `term` decides that the transfer happens, who gets it or how much. */
export function dependsOn({ event, to, amount }: Transfer, term: Term): boolean {
  return to.contains(term) || amount.contains(term) || event.point.knownFacts().some((fact) => fact.contains(term));
}

/** The contract's own balance of ether or of a token, which anyone can raise by a gift. */
export function isOwnBalance(term: Term): boolean {
  if (term.is('balance')) return term.left.is('this');
  return term.kind === 'result' && term.name !== 'success' && term.call?.name === 'balanceOf' && term.right.is('this');
}
