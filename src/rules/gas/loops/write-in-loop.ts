import { Does } from '../../traits.ts';
import { gasRule } from '../gas-rule.ts';
import { writingLoops } from './written-slots.ts';

export const writeInLoop = gasRule({
  id: 'storage-write-in-loop',
  level: 'safe',
  title: 'Storage is written in every iteration of a loop',
  explanation:
    'A storage write costs up to 22,100 gas for a new slot, and about 100 gas each time the same slot is written again. In a loop that cost is multiplied, and it is easily missed when the write lies in a function that the loop calls. A slot that is the same in every iteration needs only one write.',
  remedy:
    'Keep a running value in a local variable and write it once after the loop. Where each iteration needs a slot of its own, pack its fields, or let each account make its own call.',
  replaces: ['slither:costly-loop', 'aderyn:costly-loop', 'forge:costly-loop'],
  bad: `pragma solidity ^0.8.20;

contract Tally {
    uint256 public total;

    function addAll(uint256[] calldata amounts) external {
        for (uint256 i; i < amounts.length; ++i) add(amounts[i]); // finding
    }

    function add(uint256 amount) private {
        total += amount;
    }
}
`,
  good: `pragma solidity ^0.8.20;

contract Tally {
    uint256 public total;

    function addAll(uint256[] calldata amounts) external {
        uint256 sum = total;
        for (uint256 i; i < amounts.length; ++i) sum += amounts[i];
        total = sum;
    }
}
`,
  scope: 'contract',
  needs: Does.Loop | Does.Write,
  check(contract, report) {
    for (const observation of contract.once(writingLoops)) if (!observation.isChain) report(observation);
  },
});
