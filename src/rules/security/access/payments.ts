import type { CallEvent } from '../../../analysis/events.ts';
import type { Term } from '../../../analysis/term.ts';
import type { Trace } from '../../../analysis/trace.ts';

/** A movement of ether or tokens, or leave to move them. */
export interface Payment {
  call: CallEvent;
  kind: 'ether' | 'transfer' | 'approve' | 'mint' | 'burn';
  /** Undefined when the contract itself gives. */
  from: Term | undefined;
  to: Term;
  amount: Term;
}

const payments = new WeakMap<Trace, Payment[]>();

function paymentOf(call: CallEvent): Payment | undefined {
  if (call.form === 'create' || call.form === 'delegatecall') return undefined;
  if (call.value) return { call, kind: 'ether', from: undefined, to: call.target, amount: call.value };
  const [first, second, third] = call.arguments;
  if (!first || !second) return undefined;
  const from = first.is('this') ? undefined : first;
  // The `safe` names are seen when the library that defines them is missing.
  switch (call.name) {
    case 'transfer':
    case 'safeTransfer':
      return third ? undefined : { call, kind: 'transfer', from: undefined, to: first, amount: second };
    case 'transferFrom':
    case 'safeTransferFrom':
    case 'safeBatchTransferFrom':
      return third && { call, kind: 'transfer', from, to: second, amount: third };
    case 'approve':
    case 'safeApprove':
    case 'forceApprove':
    case 'increaseAllowance':
    case 'setApprovalForAll':
      return second.equals(0n) ? undefined : { call, kind: 'approve', from: undefined, to: first, amount: second };
    case 'mint':
      return { call, kind: 'mint', from: undefined, to: first, amount: second };
    case 'burn':
    case 'burnFrom':
      return { call, kind: 'burn', from, to: call.target, amount: second };
    default:
      return undefined;
  }
}

export function paymentsOf(trace: Trace): Payment[] {
  let found = payments.get(trace);
  if (!found) {
    found = trace.calls.flatMap((call) => paymentOf(call) ?? []);
    payments.set(trace, found);
  }
  return found;
}

/** Whether the amount is measured by what the contract holds, in ether or in a token. */
export function isOwnBalance(amount: Term): boolean {
  return amount
    .parts('data')
    .some((part) =>
      part.is('balance') ? part.left.is('this') : part.call?.name === 'balanceOf' && part.call.arguments[0]?.is('this'),
    );
}
