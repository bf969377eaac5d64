import type { ContractAnalysis, Occurrence } from '../../../analysis/contract.ts';
import type { CallEvent } from '../../../analysis/events.ts';
import { isCaller } from '../../../analysis/guards.ts';
import { CALLER, Source, type Term } from '../../../analysis/term.ts';
import { isOwnBalance } from '../../../analysis/transfers.ts';
import { locateUse, pathTo, stepAt } from '../../evidence.ts';
import type { Rule } from '../../rule.ts';
import { Does } from '../../traits.ts';
import { type Payment, paymentsOf } from './payments.ts';
import { lastingWrites } from './writes.ts';

const assetOf = ({ kind, call }: Payment): Term | 'ether' => (kind === 'ether' ? 'ether' : call.target);
const isPayout = ({ kind, from }: Payment) => !from && (kind === 'ether' || kind === 'transfer');

/** The assets that users can claim by a record of their own, each with a payment of such a claim. */
function owedAssets(contract: ContractAnalysis): Map<Term | 'ether', Occurrence<CallEvent>> {
  const owed = new Map<Term | 'ether', Occurrence<CallEvent>>();
  for (const trace of contract.entries) {
    if (trace.calls.length === 0 || trace.payable || !trace.writes.some(({ place }) => place.influences & CALLER))
      continue;
    for (const payment of paymentsOf(trace)) {
      if (isPayout(payment) && isCaller(payment.to)) owed.set(assetOf(payment), { trace, event: payment.call });
    }
  }
  return owed;
}

export const privilegedDrain: Rule = {
  id: 'privileged-drain',
  class: 'access-control',
  severity: 'low',
  title: 'An administrator can take what users are owed',
  explanation:
    'The contract holds an asset that users can claim, and a restricted function can send out any amount of the same asset without regard to those claims. One stolen key, or one mistake, then costs every user their funds.',
  remedy: 'Limit the function to the surplus over what is owed, or exclude that asset from it.',
  swc: [105],
  cwe: [250],
  owasp: ['SC01'],
  replaces: ['aderyn:centralization-risk'],
  bad: `pragma solidity ^0.8.20;
contract Bank {
    address immutable owner = msg.sender;
    mapping(address => uint256) credit;
    function deposit() external payable { credit[msg.sender] += msg.value; }
    function withdraw(uint256 amount) external {
        credit[msg.sender] -= amount;
        payable(msg.sender).transfer(amount);
    }
    function rescue() external {
        require(msg.sender == owner);
        payable(owner).transfer(address(this).balance); // finding
    }
}`,
  good: `pragma solidity ^0.8.20;
contract Bank {
    address immutable owner = msg.sender;
    mapping(address => uint256) credit;
    uint256 owed;
    function deposit() external payable { credit[msg.sender] += msg.value; owed += msg.value; }
    function withdraw(uint256 amount) external {
        credit[msg.sender] -= amount;
        owed -= amount;
        payable(msg.sender).transfer(amount);
    }
    function rescue() external {
        require(msg.sender == owner);
        payable(owner).transfer(address(this).balance - owed);
    }
}`,
  scope: 'contract',
  needs: Does.Enter | Does.Write | Does.Call,
  check(contract, report) {
    if (!contract.isLeaf) return;
    const owed = owedAssets(contract);
    if (owed.size === 0) return;
    const anyToken = [...owed].find(([asset]) => asset !== 'ether')?.[1];
    for (const trace of contract.entries) {
      for (const payment of paymentsOf(trace)) {
        const { call, amount, kind } = payment;
        if (!isPayout(payment) || !(amount.kind === 'parameter' || isOwnBalance(amount))) continue;
        const claim = kind === 'transfer' && call.target.kind === 'parameter' ? anyToken : owed.get(assetOf(payment));
        if (!claim || contract.access.isOpen(trace, call) || lastingWrites(trace).length > 0) continue;
        const isLimited = trace.conditions.some(
          ({ term }) =>
            term.sources & Source.State &&
            term.operands.some((side) => side === amount || (side === call.target && side.kind === 'parameter')),
        );
        if (isLimited) continue;
        report({
          at: locateUse(contract, call),
          message: `${trace.name} lets a privileged account take the ${kind === 'ether' ? 'ether' : 'tokens'} that ${claim.trace.name} owes to users.`,
          steps: [
            ...pathTo(contract, trace, call),
            stepAt(contract, claim.event, 'users are paid from the same balance'),
          ],
          cause: trace.root.owner,
        });
      }
    }
  },
};
