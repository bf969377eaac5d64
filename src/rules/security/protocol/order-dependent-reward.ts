import { isCaller } from '../../../analysis/guards.ts';
import { Source } from '../../../analysis/term.ts';
import { payoutsIn } from '../../../analysis/transfers.ts';
import { locateUse, pathTo, stepAt } from '../../evidence.ts';
import type { Rule } from '../../rule.ts';
import { Does } from '../../traits.ts';

export const orderDependentReward: Rule = {
  id: 'order-dependent-reward',
  class: 'front-running',
  severity: 'low',
  title: 'Reward that can be changed just before it is claimed',
  explanation:
    'The claimant is paid whatever a shared variable holds when the claim runs. Whoever can set that variable can see the pending claim, get in first and lower the reward, while still learning what the claim reveals.',
  remedy:
    'Let the claimant state the least reward they accept, or make changes to the reward take effect after a delay.',
  swc: [114],
  cwe: [362],
  owasp: ['SC02'],
  replaces: [],
  bad: `pragma solidity ^0.8.20;
contract Bounty {
    address immutable sponsor = msg.sender;
    uint256 reward;
    function offer() external payable {
        require(msg.sender == sponsor);
        payable(sponsor).transfer(reward);
        reward = msg.value;
    }
    function claim(uint256 root) external {
        require(root * root == 1369);
        payable(msg.sender).transfer(reward); // finding
    }
}`,
  good: `pragma solidity ^0.8.20;
contract Bounty {
    address immutable sponsor = msg.sender;
    uint256 reward;
    function offer() external payable {
        require(msg.sender == sponsor);
        payable(sponsor).transfer(reward);
        reward = msg.value;
    }
    function claim(uint256 root, uint256 least) external {
        require(root * root == 1369 && reward >= least);
        payable(msg.sender).transfer(reward);
    }
}`,
  scope: 'trace',
  needs: Does.Enter | Does.Transfer,
  check(trace, report, contract) {
    const { access } = contract;
    for (const { event, to, amount, token } of payoutsIn(trace)) {
      const { cell } = amount;
      if (token || !cell || cell.keyed || !isCaller(to) || !access.isOpen(trace, event)) continue;
      const change = contract
        .writesTo(cell)
        .find(
          ({ trace: other, event: write }) =>
            other !== trace &&
            other.exposure === 'entry' &&
            (write.value.is('msg.value') || write.value.kind === 'parameter') &&
            !access.isOneTime(other, write),
        );
      const isAgreed = (fact: typeof amount) =>
        (fact.sources & (Source.Argument | Source.Value)) !== 0 && fact.contains(amount);
      if (!change || trace.coverage(isAgreed).covers(event)) continue;
      const refunds = payoutsIn(change.trace).filter((payout) => payout.amount.cell === cell);
      report({
        at: locateUse(contract, event),
        message: `The caller gets whatever ${cell.name} holds, and a call to ${change.trace.name} placed just before can change it.`,
        steps: [
          ...pathTo(contract, trace, event),
          ...refunds.map((refund) => stepAt(contract, refund.event, `${change.trace.name} takes the reward back`)),
          stepAt(contract, change.event, `${change.trace.name} sets ${cell.name}`),
        ],
      });
    }
  },
};
