import { GAS } from '../../../core/gas.ts';
import { decodingRefusal } from '../errors/messages.ts';
import { gasRule } from '../gas-rule.ts';
import { operationsOf, toOperators } from './operators.ts';

const SAVING = 130;

export const doubleOverflowCheck = gasRule({
  id: 'double-overflow-check',
  severity: 'info',
  level: 'errors',
  title: 'SafeMath checks what the compiler checks again',
  explanation:
    'From Solidity 0.8 the operators revert on overflow and on division by zero. A library from before that tests the same thing first and builds a message, for 70 to 200 gas an operation.',
  remedy: 'Write the operator. A failure is then a panic, and no longer a message.',
  bad: `library SafeMath {
    function sub(uint256 a, uint256 b) internal pure returns (uint256) {
        require(b <= a, "SafeMath: subtraction overflow");
        return a - b;
    }
}

contract Tally {
    uint256 public total;

    function take(uint256 amount) external {
        total = SafeMath.sub(total, amount); // finding
    }
}
`,
  good: `contract Tally {
    uint256 public total;

    function take(uint256 amount) external {
        total = total - amount;
    }
}
`,
  scope: 'body',
  check(body, report) {
    for (const operations of operationsOf(body)) {
      const first = operations.find(({ isSame }) => !isSame);
      if (!first) continue;
      report({
        at: body.at(first.call),
        message: `${body.owner.container?.name ?? 'This file'} calls functions for arithmetic that the operators would check, though with other revert data.`,
        cause: body.owner.container ?? body.unit,
        saving: { call: SAVING + (operations.length - 1) * GAS.internalCall },
        rewrite: () =>
          decodingRefusal(body) ?? {
            level: 'errors',
            summary: 'Use operators in place of SafeMath',
            edits: toOperators(body, operations),
          },
      });
    }
  },
});
