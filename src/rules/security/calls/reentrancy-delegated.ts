import type { ContractAnalysis } from '../../../analysis/contract.ts';
import { isCaller } from '../../../analysis/guards.ts';
import { MOST_ENTRIES, openingsOf } from '../../../analysis/reentry.ts';
import { Source } from '../../../analysis/term.ts';
import { locateUse, pathTo, quote, stepAt } from '../../evidence.ts';
import type { Rule } from '../../rule.ts';
import { Does } from '../../traits.ts';

/** Where ether is credited to an account. */
function findCredits({ entries }: ContractAnalysis) {
  return entries
    .flatMap((trace) =>
      trace.writes
        .filter(({ cell, value }) => cell.keyed && value.sources & Source.Value)
        .map((event) => ({ trace, event })),
    )
    .slice(0, MOST_ENTRIES);
}

export const reentrancyDelegated: Rule = {
  id: 'reentrancy-delegated',
  class: 'reentrancy',
  severity: 'low',
  title: 'Delegated code acts for the caller while the books are unlocked',
  explanation:
    "A contract that keeps its users' ether lets other code run on its storage, and hands that code the caller's address. The order of payments and writes in that code cannot be seen from here and changes with the target. If it pays the caller before it writes, no lock keeps the caller from coming back.",
  remedy: 'Hold one lock over the delegated call and over every entry point that changes the balances.',
  swc: [107],
  cwe: [841],
  owasp: ['SC08'],
  replaces: [],
  bad: `pragma solidity ^0.8.20;
contract Bank {
    mapping(address => uint256) balances;
    address immutable teller;
    constructor(address teller_) { teller = teller_; }
    function deposit() external payable { balances[msg.sender] += msg.value; }
    function close() external {
        (bool done, ) = teller.delegatecall(abi.encodeWithSignature("payOut(address)", msg.sender)); // finding
        require(done);
    }
}`,
  good: `pragma solidity ^0.8.20;
contract Bank {
    mapping(address => uint256) balances;
    address immutable teller;
    bool busy;
    constructor(address teller_) { teller = teller_; }
    modifier alone() { require(!busy); busy = true; _; busy = false; }
    function deposit() external payable alone { balances[msg.sender] += msg.value; }
    function close() external alone {
        (bool done, ) = teller.delegatecall(abi.encodeWithSignature("payOut(address)", msg.sender));
        require(done);
    }
}`,
  scope: 'contract',
  needs: Does.Enter | Does.Delegate,
  check(contract, report) {
    for (const opening of openingsOf(contract)) {
      const { trace, call } = opening;
      if (call.form !== 'delegatecall' || !call.arguments.some(isCaller) || !contract.access.isOpen(trace, call))
        continue;
      const credit = contract
        .once(findCredits)
        .find((entry) => opening.admits(entry.trace, entry.event, entry.event.cell));
      if (!credit) continue;
      const at = locateUse(contract, call);
      const state = `\`${credit.event.cell.name}\``;
      report({
        at,
        confidence: 'possible',
        message: `${quote(at)} runs unseen code for the caller; if that code calls out, \`${credit.trace.name}\` can change ${state} under it.`,
        steps: [
          ...pathTo(contract, trace, call),
          stepAt(contract, credit.event, `no lock shuts ${credit.trace.name} meanwhile`),
        ],
      });
    }
  },
};
