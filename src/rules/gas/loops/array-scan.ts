import { GAS } from '../../../core/gas.ts';
import { Does } from '../../traits.ts';
import { gasRule } from '../gas-rule.ts';
import { CHANGED_SLOT } from '../storage/costs.ts';
import { loopCosts } from './loop-costs.ts';
import { isPaidOften, lengthFactor, loopSteps } from './loop-steps.ts';

export const arrayScan = gasRule({
  id: 'storage-array-scan',
  title: 'An array in storage is searched or shifted element by element',
  explanation:
    'A search reads a new slot for each element that it passes, at 2,100 gas, and closing a gap by shifting rewrites each later element, at 5,000. Both grow with the array, while the same job can be done at a fixed cost.',
  remedy:
    'Keep a mapping from each value to its position. To remove an element where order does not matter, move the last one into its place and `pop`.',
  bad: `contract Members {
    address[] private members;

    function leave() external {
        uint256 at;
        while (members[at] != msg.sender) ++at; // finding
        for (; at + 1 < members.length; ++at) members[at] = members[at + 1]; // finding
        members.pop();
    }
}
`,
  good: `contract Members {
    address[] private members;
    mapping(address => uint256) private positions;

    function leave() external {
        uint256 at = positions[msg.sender];
        require(members[at] == msg.sender);
        address last = members[members.length - 1];
        members[at] = last;
        positions[last] = at;
        members.pop();
    }
}
`,
  scope: 'contract',
  needs: Does.Loop,
  check(contract, report) {
    for (const costs of loopCosts(contract)) {
      const { shift, search } = costs;
      const shown = shift ?? search;
      if (!shown || !isPaidOften(costs) || lengthFactor(costs) < 1) continue;
      const { name } = shown.cell.root;
      report({
        at: costs.loop,
        message: shift
          ? `The loop shifts the elements of ${name} one by one; if their order does not matter, moving the last one would do.`
          : `The loop searches ${name} element by element; a mapping would find the entry with one read.`,
        steps: loopSteps(contract, costs, shown, shift ? 'moves one element' : 'reads one element'),
        weight: shift ? 4 : 2,
        saving: { iteration: shift ? CHANGED_SLOT : GAS.coldRead },
      });
    }
  },
});
