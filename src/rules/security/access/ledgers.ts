import type { Cell } from '../../../analysis/cell.ts';
import type { ContractAnalysis } from '../../../analysis/contract.ts';
import { isCaller } from '../../../analysis/guards.ts';
import { CALLER, Source, type Term } from '../../../analysis/term.ts';
import type { Trace } from '../../../analysis/trace.ts';
import { paymentsOf } from './payments.ts';
import { changeOf } from './writes.ts';

/** The cells that hold the balances of the contract's own token: what `balanceOf` reads, or `transfer` debits. */
export function tokenBalances(contract: ContractAnalysis): Set<Cell> {
  const cells = new Set<Cell>();
  for (const { name, parameters, returned, writes } of contract.entries) {
    const [account] = parameters;
    if (name === 'balanceOf' && account) {
      // Assembly hashes the account into a slot by hand. With several keys, one seed may serve approvals too.
      const isKey = (key: Term) =>
        key === account || (parameters.length === 1 && key.is('keccak256') && key.contains(account));
      for (const value of returned)
        if (value.kind === 'load' && value.cell && value.keys().some(isKey)) cells.add(value.cell);
    } else if (name === 'transfer') {
      for (const write of writes) {
        const keys = write.place.keys();
        if (keys.length === 1 && keys.some(isCaller) && changeOf(write)?.sign === '-') cells.add(write.cell);
      }
    }
  }
  return cells;
}

/** The cells in which `approve` records what a spender may take, with the position of the owner among their keys. */
export function allowances({ entries }: ContractAnalysis): Map<Cell, number> {
  const cells = new Map<Cell, number>();
  for (const trace of entries) {
    if (trace.name !== 'approve') continue;
    for (const { place, cell } of trace.writes) {
      const keys = place.keys();
      if (keys.length === 2 && keys.some(isCaller)) cells.set(cell, keys.findIndex(isCaller));
    }
  }
  return cells;
}

/** Whether anything ties `account` to the caller: being the caller, an allowance or approval, or a signature. */
export function hasConsent(contract: ContractAnalysis, trace: Trace, account: Term): boolean {
  const owners = contract.once(allowances);
  const relates = (term: Term): boolean => {
    if (term.kind === 'load' && term.cell) {
      const position = owners.get(term.cell);
      // An allowance that the caller gave is no consent of the other side.
      if (position !== undefined) return term.keys()[position] === account;
      const isCallers = (key: Term) => key.influences & CALLER && (key.sources & Source.Hash || !key.contains(account));
      return term.keys().some(isCallers) && term.left.contains(account);
    }
    if (term.call) {
      const { name, arguments: values } = term.call;
      const isMove = paymentsOf(trace).some(({ call }) => call === term.call);
      return name === 'isValidSignature' || (!isMove && values.some(isCaller) && term.contains(account));
    }
    if (term.is('ecrecover')) return true;
    if (!term.is('==') && !term.is('!=')) return false;
    // Also a stored order that the caller matches by its hash.
    const isStored = term.sources & Source.Hash && term.sources & Source.State;
    return (term.operands.some(isCaller) || isStored !== 0) && term.contains(account);
  };
  return (
    trace.conditions.some(({ term }) => term.parts().some(relates)) ||
    trace.writes.some(
      (write) =>
        changeOf(write)?.sign === '-' && write.value.operands.some((old) => old.kind === 'load' && relates(old)),
    ) ||
    trace.calls.some(
      (call) =>
        call.target === account &&
        call.name !== '' &&
        !call.name.startsWith('on') &&
        (!call.isQuery || call.arguments.some((value) => value !== account && value.contains(account.left))),
    ) ||
    trace.unknowns.some((unknown) => unknown.arguments.includes(account) && unknown.arguments.some(isCaller))
  );
}
