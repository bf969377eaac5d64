import { Source } from '../../../analysis/term.ts';
import { dependsOn, payoutsIn } from '../../../analysis/transfers.ts';
import { locateUse, pathTo, stepAt } from '../../evidence.ts';
import type { Rule } from '../../rule.ts';
import { Does } from '../../traits.ts';

export const expiredBlockhash: Rule = {
  id: 'expired-blockhash',
  class: 'bad-randomness',
  severity: 'medium',
  title: 'Block hash that may be zero',
  explanation:
    '`blockhash` answers only for the 256 blocks before the current one, and gives zero for any other. A player who waits long enough to settle knows the value in advance, and the hash of the current block is always zero.',
  remedy: 'Require that the hash is not zero, and treat a bet that is settled too late as lost.',
  swc: [120],
  cwe: [330],
  owasp: ['SC02'],
  replaces: [],
  bad: `pragma solidity ^0.8.20;
contract Bet {
    mapping(address => uint256) placedAt;
    function place() external payable { placedAt[msg.sender] = block.number; }
    function settle() external {
        bytes32 hash = blockhash(placedAt[msg.sender]); // finding medium
        delete placedAt[msg.sender];
        if (uint256(hash) % 2 == 0) payable(msg.sender).transfer(1 ether);
    }
}`,
  good: `pragma solidity ^0.8.20;
contract Bet {
    mapping(address => uint256) placedAt;
    function place() external payable { placedAt[msg.sender] = block.number; }
    function settle() external {
        bytes32 hash = blockhash(placedAt[msg.sender]);
        require(hash != 0);
        delete placedAt[msg.sender];
        if (uint256(hash) % 2 == 0) payable(msg.sender).transfer(1 ether);
    }
}`,
  scope: 'trace',
  needs: Does.Draw | Does.Transfer,
  check(trace, report, contract) {
    for (const event of trace.operations) {
      if (event.name !== 'blockhash') continue;
      const { term } = event;
      const number = term.left;
      if (number.sources !== Source.State) continue;
      const payout = payoutsIn(trace).find((transfer) => dependsOn(transfer, term));
      if (!payout) continue;
      const stored = number.parts('data').filter((part) => part.kind === 'load');
      const isChecked = trace.coverage(({ name, left, right }) => {
        if (left === term || right === term) return name === '!=' ? right.equals(0n) : name === '<' && left.equals(0n);
        const limitsAge = name[0] === '<' && left.sources & Source.BlockNumber;
        return Boolean(limitsAge) && stored.some((load) => left.contains(load) || right.contains(load));
      });
      if (isChecked.covers(payout.event) || isChecked.covers(event)) continue;
      report({
        at: locateUse(contract, event),
        message:
          'After 256 blocks this hash is zero, and nothing checks for that. A player who waits knows the value that decides the payment.',
        severity: contract.access.isOpen(trace, event) ? 'medium' : 'low',
        steps: [...pathTo(contract, trace, event), stepAt(contract, payout.event, 'the hash decides this payment')],
      });
    }
  },
};
