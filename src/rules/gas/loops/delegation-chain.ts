import { Does } from '../../traits.ts';
import { gasRule } from '../gas-rule.ts';
import { writingLoops } from './written-slots.ts';

export const delegationChain = gasRule({
  id: 'delegation-chain',
  level: 'safe',
  title: 'A loop writes storage through a chain of calls',
  explanation:
    'The loop calls a function, which calls another, which writes storage. No one of them looks costly, yet every iteration pays for the write: about 200 gas for the same slot, and up to 22,100 for a new one.',
  remedy:
    'Bring the write up to the loop: add the amounts in a local and store once, or give the helpers a form that handles a whole batch.',
  bad: `contract Ledger {
    uint256 public total;

    function recordAll(uint256[] calldata amounts) external {
        for (uint256 i; i < amounts.length; ++i) record(amounts[i]); // finding
    }

    function record(uint256 amount) public {
        require(amount > 0);
        add(amount);
    }

    function add(uint256 amount) private {
        total += amount;
    }
}
`,
  good: `contract Ledger {
    uint256 public total;

    function recordAll(uint256[] calldata amounts) external {
        uint256 sum = total;
        for (uint256 i; i < amounts.length; ++i) {
            require(amounts[i] > 0);
            sum += amounts[i];
        }
        total = sum;
    }
}
`,
  scope: 'contract',
  needs: Does.Loop | Does.Write,
  check(contract, report) {
    for (const observation of contract.once(writingLoops)) if (observation.isChain) report(observation);
  },
});
