import { GAS } from '../../../core/gas.ts';
import { gasRule } from '../gas-rule.ts';
import { operationsOf, toOperators } from './operators.ts';

export const arithmeticWrapper = gasRule({
  id: 'arithmetic-wrapper',
  severity: 'info',
  level: 'safe',
  title: 'SafeMath only repeats what the operator does',
  explanation:
    'From Solidity 0.8 the operators revert on overflow. A function that wraps one, and fails with the same panic, adds a call of about 40 gas. Via-IR inlines it, and is not reported.',
  remedy: 'Write the operator.',
  bad: `library SafeMath {
    function add(uint256 a, uint256 b) internal pure returns (uint256) {
        return a + b;
    }
}

contract Tally {
    uint256 public total;

    function count(uint256 amount) external {
        total = SafeMath.add(total, amount); // finding
    }
}
`,
  good: `contract Tally {
    uint256 public total;

    function count(uint256 amount) external {
        total = total + amount;
    }
}
`,
  scope: 'body',
  check(body, report) {
    for (const group of body.compiler.viaIR ? [] : operationsOf(body)) {
      const operations = group.filter(({ isSame }) => isSame);
      const [first] = operations;
      if (!first) continue;
      report({
        at: body.at(first.call),
        message: `${body.owner.container?.name ?? 'This file'} calls functions for arithmetic that the operators check in the same way.`,
        cause: body.owner.container ?? body.unit,
        saving: { call: operations.length * GAS.internalCall },
        rewrite: () => ({
          level: 'safe',
          summary: 'Use operators for the arithmetic',
          edits: toOperators(body, operations),
        }),
      });
    }
  },
});
