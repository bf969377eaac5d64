import { GAS } from '../../../core/gas.ts';
import { Does } from '../../traits.ts';
import { gasRule } from '../gas-rule.ts';
import { hoistReads } from './hoist.ts';
import { loopCosts, readsOnlyLengths } from './loop-costs.ts';
import { isPaidOften, loopSteps, rewriting } from './loop-steps.ts';

export const lengthInLoop = gasRule({
  id: 'storage-length-in-loop',
  level: 'safe',
  title: "A loop's condition reads an array's length from storage",
  explanation:
    'The condition runs before every iteration, and each time the length costs a storage read of 100 gas. With via-IR the compiler keeps the length by itself if the loop neither writes storage nor calls out, and such a loop is not reported.',
  remedy: 'Read the length into a local before the loop.',
  replaces: ['slither:cache-array-length', 'aderyn:storage-array-length-not-cached'],
  bad: `contract Weights {
    uint256[] private weights;

    function sum() external view returns (uint256 total) {
        for (uint256 i; i < weights.length; ++i) total += weights[i]; // finding
    }
}
`,
  good: `contract Weights {
    uint256[] private weights;

    function sum() external view returns (uint256 total) {
        uint256 count = weights.length;
        for (uint256 i; i < count; ++i) total += weights[i];
    }
}
`,
  scope: 'contract',
  needs: Does.Loop,
  check(contract, report) {
    for (const costs of loopCosts(contract)) {
      const [read] = costs.repeatedReads;
      if (!read || !readsOnlyLengths(costs)) continue;
      report({
        at: costs.loop,
        message: `The condition reads ${read.cell.name} from storage before every iteration, though the loop does not change it.`,
        steps: loopSteps(contract, costs, read, `reads ${read.cell.name}`),
        weight: isPaidOften(costs) ? 2 : 1,
        saving: { iteration: GAS.warmRead },
        rewrite: rewriting(contract, costs.loop, hoistReads),
      });
    }
  },
});
