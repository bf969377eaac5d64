import type { ContractAnalysis, Occurrence } from '../../../analysis/contract.ts';
import type { ConditionEvent, WriteEvent } from '../../../analysis/events.ts';
import { CALLER, Source, type Term } from '../../../analysis/term.ts';
import { locateUse, pathTo, stepAt } from '../../evidence.ts';
import type { Rule } from '../../rule.ts';
import { Does } from '../../traits.ts';
import { isAddress, isUnguarded } from './exposure.ts';
import { hasConsent, tokenBalances } from './ledgers.ts';
import { paymentsOf } from './payments.ts';
import { unexplainedEntries } from './unexplained.ts';

/** The present time, or a moment some while after it. */
function isTimestamp(term: Term): boolean {
  if ((term.sources & Source.Time) === 0) return false;
  return (
    term.is('block.timestamp') ||
    ((term.is('+') || term.is('cast') || term.kind === 'choice') && term.operands.some(isTimestamp))
  );
}

/** A check in another function that makes a payout wait for the time that `write` stores. */
function waitOn(
  contract: ContractAnalysis,
  { trace: writer, event: { cell } }: Occurrence<WriteEvent>,
): Occurrence<ConditionEvent> | undefined {
  for (const trace of new Set(contract.readsOf(cell).map((read) => read.trace))) {
    if (trace === writer || !paymentsOf(trace).some(({ from }) => !from)) continue;
    const event = trace.conditions.find(
      ({ required }) =>
        required &&
        (required.is('<') || required.is('<=')) &&
        required.right.sources & Source.Time &&
        required.parts('data').some((part) => part.kind === 'load' && part.cell === cell),
    );
    if (event) return { trace, event };
  }
  return undefined;
}

export const foreignLockReset: Rule = {
  id: 'foreign-lock-reset',
  class: 'access-control',
  severity: 'medium',
  title: 'Anyone can restart another account’s waiting period',
  explanation:
    'The function acts for an account that the caller names, and restarts the clock that this account must wait for before it can withdraw. By repeating a tiny deposit for a victim, an attacker keeps the victim’s whole balance locked.',
  remedy:
    'Ask for the account’s consent, keep a separate time for each deposit, or restart the clock only for the caller’s own account.',
  swc: [],
  cwe: [639],
  owasp: ['SC01', 'SC02'],
  replaces: [],
  bad: `pragma solidity ^0.8.20;
contract Locker {
    mapping(address => uint256) held;
    mapping(address => uint256) until;
    function lockFor(address account) external payable {
        held[account] += msg.value;
        until[account] = block.timestamp + 30 days; // finding
    }
    function withdraw(uint256 amount) external {
        require(block.timestamp >= until[msg.sender]);
        held[msg.sender] -= amount;
        payable(msg.sender).transfer(amount);
    }
}`,
  good: `pragma solidity ^0.8.20;
contract Locker {
    mapping(address => uint256) held;
    mapping(address => uint256) until;
    function lock() external payable {
        held[msg.sender] += msg.value;
        until[msg.sender] = block.timestamp + 30 days;
    }
    function withdraw(uint256 amount) external {
        require(block.timestamp >= until[msg.sender]);
        held[msg.sender] -= amount;
        payable(msg.sender).transfer(amount);
    }
}`,
  scope: 'contract',
  needs: Does.Enter | Does.Write | Does.TestTime,
  check(contract, report) {
    for (const trace of contract.once(unexplainedEntries)) {
      for (const event of trace.writes) {
        if (!isTimestamp(event.value) || (event.place.sources & Source.Argument) === 0) continue;
        const keys = event.place.keys();
        const account = keys
          .flatMap((key) => key.alternatives())
          .find((key) => key.kind === 'parameter' && isAddress(key));
        if (
          !account ||
          keys.some(({ sources }) => sources & Source.State || (sources & (CALLER | Source.Argument)) === Source.Sender)
        )
          continue;
        // A cooldown on a token's own transfers limits trading; it locks no deposit.
        if (trace.name.startsWith('transfer') && contract.once(tokenBalances).size > 0) continue;
        const isFirstOnly = event.point
          .knownFacts()
          .some((fact) => fact.is('==') && fact.right.equals(0n) && fact.left.keys().includes(account));
        if (isFirstOnly || !isUnguarded(contract, trace, event) || hasConsent(contract, trace, account)) continue;
        const wait = waitOn(contract, { trace, event });
        if (
          !wait?.event.term
            .parts()
            .some(
              (part) =>
                part.cell === event.cell &&
                part.keys()[keys.findIndex((key) => key.contains(account))]?.is('msg.sender'),
            )
        )
          continue;
        report({
          at: locateUse(contract, event),
          message: `Anyone can call ${trace.name} to restart \`${event.cell.name}\` for another account, which ${wait.trace.name} then has to wait for.`,
          steps: [
            ...pathTo(contract, trace, event),
            stepAt(contract, wait.event, `${wait.trace.name} waits for that time`),
          ],
          cause: trace.root.owner,
        });
      }
    }
  },
};
