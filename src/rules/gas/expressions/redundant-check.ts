import { GAS } from '../../../core/gas.ts';
import type { Statement } from '../../../syntax/tree.ts';
import { quote } from '../../evidence.ts';
import type { Body } from '../body.ts';
import { knownValue } from '../constant-values.ts';
import { hasComment } from '../editing/edits.ts';
import { removeStatement } from '../editing/statements.ts';
import { checksOf, textOf } from '../errors/messages.ts';
import { gasRule } from '../gas-rule.ts';
import { footprintOf } from '../order.ts';
import { isHarmless } from '../storage/loads.ts';
import { largestOf } from './bounds.ts';
import { comparisonOf, type Fact, factsAt, factsFrom, guardOf, isCurrent, isSameValue } from './facts.ts';

const SAVING = { call: 25, deploy: 60 * GAS.codeByte };

function holdsByType(body: Body, fact: Fact): boolean {
  const comparison = comparisonOf(body, fact);
  if (comparison?.relation !== '<=' || !isHarmless(footprintOf(body, fact.condition))) return false;
  const { left, right } = comparison;
  const [largest, limit] = [largestOf(body.bindings.typeOf(left)), knownValue(body, right)?.value];
  const isUnsigned = largestOf(body.bindings.typeOf(right)) !== undefined;
  return (
    (isUnsigned && knownValue(body, left)?.value === 0n) ||
    (largest !== undefined && limit !== undefined && limit >= largest)
  );
}

function implies(body: Body, known: Fact, wanted: Fact): boolean {
  const [first, second] = [comparisonOf(body, known), comparisonOf(body, wanted)];
  if (!first || !second) return known.holds === wanted.holds && isSameValue(body, known.condition, wanted.condition);
  const isSame = isSameValue(body, first.left, second.left) && isSameValue(body, first.right, second.right);
  const isSwapped = isSameValue(body, first.left, second.right) && isSameValue(body, first.right, second.left);
  const pair = `${first.relation} ${second.relation}`;
  const eitherWay = ['== ==', '!= !=', '== <=', '< !='].includes(pair);
  return eitherWay ? isSame || isSwapped : isSame && ['< <', '<= <=', '< <='].includes(pair);
}

/** Whether nothing but its condition runs when that lets the call go on. */
function isOnlyCheck(body: Body, statement: Statement): boolean {
  const message = checksOf(body).find((check) => check.statement === statement)?.message;
  return !message || textOf(body, message) !== undefined || isHarmless(footprintOf(body, message));
}

export const redundantCheck = gasRule({
  id: 'redundant-check',
  severity: 'info',
  level: 'safe',
  title: 'A check cannot fail',
  explanation:
    'The type of the value, or an earlier check in the same function, already ensures the condition. The compiler still tests it, for about 25 gas and what it reads, and keeps the code of its message.',
  remedy: 'Remove the check, or correct it if it was meant to test something else.',
  bad: `contract Fees {
    uint256 public fee;

    function setFee(uint256 next) external {
        require(next >= 0, "negative fee"); // finding
        fee = next;
    }
}
`,
  good: `contract Fees {
    uint256 public fee;

    function setFee(uint256 next) external {
        require(next <= 100, "fee too high");
        fee = next;
    }
}
`,
  scope: 'body',
  check(body, report) {
    for (const statement of [...checksOf(body).map((check) => check.statement), ...body.all('If')]) {
      const guard = guardOf(body, statement);
      if (!guard || !footprintOf(body, guard.condition).isRepeatable || !isOnlyCheck(body, statement)) continue;
      const facts = factsAt(body, statement);
      const reasons = factsFrom(guard.condition, guard.holds).map(
        (wanted) =>
          holdsByType(body, wanted) ||
          facts.find((fact) => implies(body, fact, wanted) && isCurrent(body, fact, wanted.condition)),
      );
      if (!reasons.every(Boolean)) continue;
      const earlier = reasons.flatMap((reason) => (typeof reason === 'object' ? body.at(reason.condition) : []));
      report({
        at: body.at(guard.condition),
        message: `${quote(body.at(guard.condition))} is always ${guard.holds} here.`,
        steps: earlier.map((at) => ({ at, message: 'this has been checked already' })),
        saving: SAVING,
        rewrite: () =>
          hasComment(body.unit, statement)
            ? 'it has a comment in it'
            : {
                level: 'safe',
                summary: `Remove the check of ${quote(body.at(guard.condition))}`,
                edits: [removeStatement(body, statement)],
                affects: earlier,
              },
      });
    }
  },
});
