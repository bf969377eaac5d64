import type { Cell } from '../../../analysis/cell.ts';
import type { ContractAnalysis } from '../../../analysis/contract.ts';
import type { WriteEvent } from '../../../analysis/events.ts';
import { isCaller } from '../../../analysis/guards.ts';
import { CALLER, Source, type Term } from '../../../analysis/term.ts';
import type { Trace } from '../../../analysis/trace.ts';
import { locateUse, pathTo } from '../../evidence.ts';
import type { Rule } from '../../rule.ts';
import { Does } from '../../traits.ts';
import { isAddress, isPaidFor, isUnguarded, NAMED } from './exposure.ts';
import { allowances, hasConsent, tokenBalances } from './ledgers.ts';
import { isFreeToken } from './minting.ts';
import { paymentsOf } from './payments.ts';
import { unexplainedEntries } from './unexplained.ts';
import { changeOf } from './writes.ts';

const isNamedAccount = (key: Term | undefined): key is Term =>
  key !== undefined && isAddress(key) && (key.sources & (Source.Argument | CALLER | Source.State)) === Source.Argument;

/** Storage laid out by hand hashes the account into the slot. */
function accountsOf({ place }: WriteEvent): Term[] {
  return place
    .keys()
    .flatMap((key) => (key.is('keccak256') && key.left.is('memory') ? key.left.operands.flatMap(withoutSeed) : key));
}

const withoutSeed = (word: Term) =>
  word.parts('data').filter((part) => part.kind === 'parameter' || part.kind === 'environment');

/** The other account that loses by the write. */
function loserOf(contract: ContractAnalysis, trace: Trace, write: WriteEvent): Term | undefined {
  const change = changeOf(write);
  const owner = contract.once(allowances).get(write.cell);
  if (owner !== undefined) {
    const holder = write.value.kind === 'parameter' ? accountsOf(write)[owner] : undefined;
    return isNamedAccount(holder) ? holder : undefined;
  }
  if (change?.sign !== '-') return undefined;
  const keys = accountsOf(write);
  if (keys.some(isCaller)) return undefined;
  const account = keys.findLast(isNamedAccount);
  if (!account) return undefined;
  const outflows = paymentsOf(trace).filter(({ from }) => !from);
  // Settling an account on its behalf costs it nothing.
  if (outflows.some(({ to, call }) => to === account || call.target === account)) return undefined;
  if (contract.once(tokenBalances).has(write.cell)) return account;
  const gains = (other: WriteEvent) =>
    other.cell === write.cell && other.place.sources & CALLER && changeOf(other)?.amount === change.amount;
  const isTaken =
    trace.writes.some(gains) || outflows.some(({ to, amount }) => to.sources & NAMED && amount === change.amount);
  return isTaken && change.amount.sources === Source.Argument ? account : undefined;
}

export const unauthorizedDebit: Rule = {
  id: 'unauthorized-debit',
  class: 'access-control',
  severity: 'high',
  title: 'Anyone can spend or burn another account’s balance',
  explanation:
    'The function takes from the balance of an account that the caller names, or sets its allowance, and nothing shows that the account agreed. An attacker takes any holder’s funds, or burns a pool’s tokens to move their price.',
  remedy:
    'Debit `msg.sender`, or spend the allowance that the account gave to `msg.sender`. Make helpers that take the account as a parameter `internal`.',
  swc: [105],
  cwe: [639, 862],
  owasp: ['SC01'],
  replaces: [],
  bad: `pragma solidity ^0.8.20;
contract Token {
    mapping(address => uint256) balances;
    function balanceOf(address who) external view returns (uint256) { return balances[who]; }
    function burnFrom(address from, uint256 amount) external {
        balances[from] -= amount; // finding
    }
}`,
  good: `pragma solidity ^0.8.20;
contract Token {
    mapping(address => uint256) balances;
    mapping(address => mapping(address => uint256)) public allowance;
    function balanceOf(address who) external view returns (uint256) { return balances[who]; }
    function burnFrom(address from, uint256 amount) external {
        allowance[from][msg.sender] -= amount;
        balances[from] -= amount;
    }
}`,
  scope: 'contract',
  needs: Does.Enter | Does.Write,
  check(contract, report) {
    for (const trace of contract.once(unexplainedEntries)) {
      const cleared = new Set<Term>();
      for (const write of trace.writes) {
        if ((write.place.sources & Source.Argument) === 0) continue;
        const account = loserOf(contract, trace, write);
        if (!account || cleared.has(account) || !isUnguarded(contract, trace, write)) continue;
        cleared.add(account);
        if (hasConsent(contract, trace, account)) continue;
        // A liquidation takes without consent: the caller pays, or the amount follows from the account's state.
        const amount = changeOf(write)?.amount ?? write.value;
        // A bridge burns against a quota that it was granted.
        const usesQuota =
          contract.access.reach(trace, write) === 'holder' &&
          trace.writes.some(
            ({ cell, place }) =>
              cell.root !== write.cell.root && place.keys().length === 1 && place.keys().every(isCaller),
          );
        // An allowance for a spender whom the caller cannot choose gains the caller nothing.
        const isForOthers =
          contract.once(allowances).has(write.cell) && write.place.keys().some((key) => (key.sources & NAMED) === 0);
        // A role is asked for unless the administrator has opened the function to all.
        const isSwitched = trace.conditions.some(
          ({ required }) =>
            required?.is('||') &&
            required.operands.some((side) => side.influences === Source.State) &&
            required.influences & CALLER,
        );
        // The caller is looked up in some list other than the token's own books, which may be what authorises them.
        const isBook = (cell: Cell) => contract.once(allowances).has(cell) || contract.once(tokenBalances).has(cell);
        const isScreened = contract.access
          .guardsOf(trace)
          .some(
            (guard) =>
              !guard.cells.some(isBook) &&
              (guard.kind === 'holding'
                ? contract.access.reach(trace, write) === 'holder'
                : contract.access.isPrivilege(guard)),
          );
        // A fee on the recipient comes with a transfer that another account has agreed to.
        const isFee = trace.writes.some((other) => {
          const payer = other.cell === write.cell ? loserOf(contract, trace, other) : undefined;
          return payer && payer !== account && amount.sources & Source.State && hasConsent(contract, trace, payer);
        });
        const isDoubtful =
          isFee ||
          amount.parts('data').some((part) => part.is('msg.gas')) ||
          usesQuota ||
          isForOthers ||
          contract.once(isFreeToken) ||
          isPaidFor(trace) ||
          (amount.sources & Source.Argument) === 0 ||
          trace.unknowns.length > 0 ||
          trace.calls.some(
            (call) =>
              !call.isQuery &&
              call.arguments.some(isCaller) &&
              // A trusted contract that is told who calls may be what checks them.
              (call.arguments.includes(account) ||
                ((call.target.influences & NAMED) === 0 &&
                  !paymentsOf(trace).some((payment) => payment.call === call))),
          );
        report({
          at: locateUse(contract, write),
          message: `Anyone can call ${trace.name} to change \`${write.cell.name}\` at the cost of an account that they name, without its consent.`,
          severity: isDoubtful ? 'low' : isSwitched || isScreened ? 'medium' : 'high',
          confidence: isDoubtful || isScreened ? 'possible' : 'likely',
          steps: pathTo(contract, trace, write),
          cause: trace.root.owner,
        });
        break;
      }
    }
  },
};
