import { GAS } from '../../../core/gas.ts';
import { listOf } from '../../evidence.ts';
import { Does } from '../../traits.ts';
import { gasRule } from '../gas-rule.ts';
import { hoistReads } from './hoist.ts';
import { loopCosts, readsOnlyLengths } from './loop-costs.ts';
import { isPaidOften, lengthFactor, loopSteps, rewriting, through } from './loop-steps.ts';

export const readInLoop = gasRule({
  id: 'storage-read-in-loop',
  level: 'safe',
  title: 'Storage is read in every iteration of a loop',
  explanation:
    'The first read of a slot costs 2,100 gas and each further one 100, against 3 for a local variable. The compiler does not move storage reads out of loops, so a setting, even one read by a function that the loop calls, is paid for every time round.',
  remedy:
    'Read a value that the loop does not change into a local variable before it, and pass it to callees. Where each iteration reads a new slot, keep a running total or an index instead of scanning.',
  bad: `pragma solidity ^0.8.20;

contract Quotes {
    uint256 public rate;

    function priceOf(uint256[] calldata sizes) external view returns (uint256 price) {
        for (uint256 i; i < sizes.length; ++i) price += scale(sizes[i]); // finding
    }

    function scale(uint256 size) private view returns (uint256) {
        return size * rate;
    }
}
`,
  good: `pragma solidity ^0.8.20;

contract Quotes {
    uint256 public rate;

    function priceOf(uint256[] calldata sizes) external view returns (uint256 price) {
        uint256 current = rate;
        for (uint256 i; i < sizes.length; ++i) price += sizes[i] * current;
    }
}
`,
  scope: 'contract',
  needs: Does.Loop,
  check(contract, report) {
    for (const costs of loopCosts(contract)) {
      const { reads, repeatedReads: repeated } = costs;
      // A loop that writes is a hot spot already, and its reads mostly serve those writes.
      const scans = costs.writes.length === 0 && !costs.search && isPaidOften(costs) && lengthFactor(costs) === 1;
      const shown = repeated[0] ?? (scans ? reads[0] : undefined);
      if (!shown || readsOnlyLengths(costs)) continue;
      const common = {
        at: costs.loop,
        steps: loopSteps(contract, costs, shown, `reads ${shown.cell.name}`),
        weight: (isPaidOften(costs) ? 2 : 1) * lengthFactor(costs),
      };
      if (repeated.length === 0) {
        const message = `Every iteration reads a new slot of ${listOf(reads.map(({ cell }) => cell.root.name))}${through(costs, shown)}, so the cost grows with the loop.`;
        report({ message, confidence: 'possible', saving: { iteration: GAS.coldRead }, ...common });
        continue;
      }
      report({
        message: `Every iteration reads ${listOf(repeated.map(({ cell }) => cell.name))} again${through(costs, shown)}, though the loop does not change it.`,
        saving: { iteration: repeated.length * GAS.warmRead },
        rewrite: rewriting(contract, costs.loop, hoistReads),
        ...common,
      });
    }
  },
});
