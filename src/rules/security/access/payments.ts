import type { ContractAnalysis } from '../../../analysis/contract.ts';
import type { CallEvent } from '../../../analysis/events.ts';
import { isCaller } from '../../../analysis/guards.ts';
import { Source, type Term } from '../../../analysis/term.ts';
import type { Trace } from '../../../analysis/trace.ts';
import { isOwnBalance, type Transfer, transferBy } from '../../../analysis/transfers.ts';
import { once } from '../../../core/once.ts';
import { NONE } from '../../../semantics/collections.ts';

/** A movement of ether or tokens, or leave to move them. */
export interface Payment extends Pick<Transfer, 'from' | 'to' | 'amount'> {
  call: CallEvent;
  kind: 'ether' | 'transfer' | 'approve' | 'mint' | 'burn';
}

const findPayments = ({ calls }: Trace) => calls.map(paymentOf).filter((payment) => payment !== undefined);

function paymentOf(call: CallEvent): Payment | undefined {
  if (call.form === 'create' || call.form === 'delegatecall') return undefined;
  const transfer = transferBy(call);
  if (transfer)
    return {
      call,
      kind: transfer.token ? 'transfer' : 'ether',
      from: transfer.from,
      to: transfer.to,
      amount: transfer.amount,
    };
  const [first, second, third] = call.arguments;
  if (!first || !second) return undefined;
  const from = first.is('this') ? undefined : first;
  switch (call.name) {
    // Of ERC-721 and ERC-1155.
    case 'safeTransferFrom':
    case 'safeBatchTransferFrom':
      return third && { call, kind: 'transfer', from, to: second, amount: third };
    case 'approve':
    case 'safeApprove':
    case 'forceApprove':
    case 'increaseAllowance':
    case 'setApprovalForAll':
      return second.equals(0n) || third
        ? undefined
        : { call, kind: 'approve', from: undefined, to: first, amount: second };
    case 'mint':
      return { call, kind: 'mint', from: undefined, to: first, amount: second };
    case 'burn':
    case 'burnFrom':
      return { call, kind: 'burn', from, to: call.target, amount: second };
    default:
      return undefined;
  }
}

export function paymentsOf(trace: Trace): readonly Payment[] {
  return trace.calls.length === 0 ? NONE : once(trace, findPayments);
}

/** Whether the amount is measured by what the contract holds, in ether or in a token. */
export function isByOwnBalance(amount: Term): boolean {
  return (amount.sources & (Source.Balance | Source.Result)) !== 0 && amount.parts('data').some(isOwnBalance);
}

/** Whether the contract is meant to hold value between calls: it takes some in and keeps it, or only insiders may pay it out. */
export function keepsFunds({ entries, access, deployment }: ContractAnalysis): { ether: boolean; tokens: boolean } {
  const kept = { ether: deployment?.payable ?? false, tokens: false };
  for (const trace of entries) {
    const moves = paymentsOf(trace);
    // A router parks an argument in a single slot for the length of a call, which is no record of funds.
    const isRecorded = trace.writes.some(({ cell, value: { sources } }) =>
      !cell.keyed && sources & Source.Argument ? sources & (Source.Value | Source.State) : sources !== 0,
    );
    if (trace.payable && isRecorded) kept.ether = true;
    // A pool that is known by its computed address collects what a trade owes it, and is no insider.
    const isByInsider = (call: CallEvent) =>
      access.reach(trace, call) === 'privileged' &&
      !access.guardsOf(trace).some(({ kind, authority }) => kind === 'identity' && authority.sources & Source.Hash);
    for (const { kind, from, to, call } of moves) {
      const isKept = from
        ? isRecorded && to.is('this')
        : isRecorded || (isByInsider(call) && (call.target.sources & Source.Argument) === 0);
      if (isKept && kind === 'ether') kept.ether = true;
      else if (isKept && kind === 'transfer') kept.tokens = true;
    }
  }
  // With no other business, a contract that accepts ether and does not pass it on is a wallet.
  const callsOut = entries.some(({ calls }) =>
    calls.some((call) => (call.name !== '' || call.data !== undefined) && !call.isQuery),
  );
  const accepts = (trace: Trace) => trace.payable && !paymentsOf(trace).some(({ kind }) => kind === 'ether');
  if (!callsOut && entries.some(accepts)) kept.ether = true;
  return kept;
}

/** Whether the contract takes tokens in and books them to an account. */
export function takesDeposits({ entries }: ContractAnalysis): boolean {
  return entries.some(
    (trace) =>
      trace.writes.some(({ cell, value }) => cell.keyed && value.sources !== 0) &&
      paymentsOf(trace).some(({ from, to }) => from !== undefined && to.is('this')),
  );
}

/** Whether users have a reason to approve the contract. */
export function holdsApprovals({ entries }: ContractAnalysis): boolean {
  return entries.some((trace) =>
    paymentsOf(trace).some(({ from, kind }) => kind === 'transfer' && from && isCaller(from)),
  );
}
