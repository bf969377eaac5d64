import { GAS } from '../../../core/gas.ts';
import { hasComment, insert, replace } from '../editing/edits.ts';
import { indentationAt, indentLines, startsLine, stepAt } from '../editing/indentation.ts';
import { gasRule } from '../gas-rule.ts';
import { neverEnds } from '../order.ts';
import { isConjunction } from './chains.ts';

const SAVING = { call: 6, deploy: 3 * GAS.codeByte };
/** For so little, a long block is not worth moving. */
const MOST_LINES = 4;

export const joinedCondition = gasRule({
  id: 'joined-condition',
  severity: 'info',
  level: 'safe',
  title: 'An if without else joins two conditions',
  explanation:
    '`&&` keeps its result and tests it again, for 6 to 30 gas more than two nested `if`s. Only short blocks with two conditions are reported.',
  remedy: 'Nest one `if` in the other.',
  bad: `contract Peak {
    uint256 public highest;

    function note(uint256 value, bool counts) external {
        if (counts && value > highest) { // finding
            highest = value;
        }
    }
}
`,
  good: `contract Peak {
    uint256 public highest;

    function note(uint256 value, bool counts) external {
        if (counts) {
            if (value > highest) {
                highest = value;
            }
        }
    }
}
`,
  scope: 'body',
  check(body, report) {
    const { unit } = body;
    for (const statement of body.all('If')) {
      const { condition, whenTrue, whenFalse } = statement;
      if (whenFalse || whenTrue.kind !== 'Block' || !isConjunction(condition) || isConjunction(condition.left))
        continue;
      const gap = { start: condition.left.end, end: condition.right.start };
      const isShort =
        !body.text({ start: statement.start, end: condition.end }).includes('\n') &&
        body.text(statement).split('\n').length <= MOST_LINES;
      if (!isShort || !startsLine(unit, statement.start) || hasComment(unit, gap) || neverEnds(body, whenTrue))
        continue;
      const [indentation, step] = [indentationAt(unit, statement.start), stepAt(unit, statement.start)];
      report({
        at: body.at(condition),
        message: 'Two nested ifs cost less than this `&&`.',
        saving: SAVING,
        rewrite: () => ({
          level: 'safe',
          summary: 'Nest the conditions',
          edits: [
            replace(unit, gap, `) {\n${indentation}${step}if (`),
            ...indentLines(unit, { start: condition.end, end: statement.end }, step),
            insert(unit, statement.end, `\n${indentation}}`),
          ],
        }),
      });
    }
  },
});
