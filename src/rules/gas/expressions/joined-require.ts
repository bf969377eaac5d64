import { bare } from '../body.ts';
import { hasComment } from '../editing/edits.ts';
import { replaceStatement } from '../editing/statements.ts';
import { checksOf } from '../errors/messages.ts';
import { gasRule } from '../gas-rule.ts';
import { isConjunction, operandsOf } from './chains.ts';

const SAVING = 8;

export const joinedRequire = gasRule({
  id: 'joined-require',
  severity: 'info',
  level: 'safe',
  title: 'One require tests several conditions',
  explanation:
    'Each `&&` keeps its result and jumps, for 8 to 25 gas more than a `require` of its own. One with a message is not reported, since repeating that costs more than it saves.',
  remedy: 'Write one `require` for each condition.',
  bad: `contract Range {
    function width(uint256 low, uint256 high) external pure returns (uint256) {
        require(low > 0 && high > low); // finding
        return high - low;
    }
}
`,
  good: `contract Range {
    function width(uint256 low, uint256 high) external pure returns (uint256) {
        require(low > 0);
        require(high > low);
        return high - low;
    }
}
`,
  scope: 'body',
  check(body, report) {
    for (const { statement, condition, message } of checksOf(body)) {
      if (message || !condition || !isConjunction(condition) || hasComment(body.unit, statement)) continue;
      const lines = operandsOf(condition).map((operand) => `require(${body.text(bare(operand))});`);
      report({
        at: body.at(condition),
        message: `This require is cheaper as ${lines.length}.`,
        saving: { call: SAVING * (lines.length - 1) },
        rewrite: () => ({
          level: 'safe',
          summary: 'Split the require',
          edits: replaceStatement(body, statement, lines),
        }),
      });
    }
  },
});
