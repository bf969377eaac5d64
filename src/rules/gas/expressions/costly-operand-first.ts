import { GAS } from '../../../core/gas.ts';
import { contains } from '../../../core/source-file.ts';
import type { Binary, Expression } from '../../../syntax/tree.ts';
import { quote } from '../../evidence.ts';
import type { Body } from '../body.ts';
import { hasComment, replace } from '../editing/edits.ts';
import { gasRule } from '../gas-rule.ts';
import { footprintOf } from '../order.ts';
import { isHarmless } from '../storage/loads.ts';
import { operandsOf } from './chains.ts';
import { factsFrom, guardOf } from './facts.ts';

/** Whether cutting the chain short ends in a revert, so that every call that succeeds evaluates all of it. */
function runsWhole(body: Body, chain: Binary): boolean {
  const statement = body.statementOf(chain);
  const guard = statement && guardOf(body, statement);
  if (!guard || (statement.kind === 'If' && body.all('Return', statement).length > 0)) return false;
  const last = operandsOf(chain).at(-1);
  return factsFrom(guard.condition, guard.holds).some(({ condition }) => last && contains(last, condition));
}

/** Within each run of operands that can neither fail nor act, those that read no storage come first. */
function cheapestFirst(body: Body, operands: Expression[]): Expression[] {
  const order: Expression[] = [];
  let costly: Expression[] = [];
  for (const operand of operands) {
    const footprint = footprintOf(body, operand);
    if (isHarmless(footprint)) (footprint.reads.size > 0 ? costly : order).push(operand);
    else {
      order.push(...costly, operand);
      costly = [];
    }
  }
  return [...order, ...costly];
}

export const costlyOperandFirst = gasRule({
  id: 'costly-operand-first',
  severity: 'info',
  level: 'safe',
  title: 'A condition reads storage before a cheap test that could decide it',
  explanation:
    '`&&` and `||` stop at the first operand that settles the answer. Testing a parameter or a local first spares a storage read, of up to 2,100 gas, whenever it does. Operands that can revert or have effects keep their place.',
  remedy: 'Put the operands that read no storage first.',
  bad: `contract Toll {
    mapping(address => bool) public isExempt;

    function toll(uint256 amount) external view returns (uint256) {
        if (isExempt[msg.sender] || amount < 100) return 0; // finding
        return amount / 100;
    }
}
`,
  good: `contract Toll {
    mapping(address => bool) public isExempt;

    function toll(uint256 amount) external view returns (uint256) {
        if (amount < 100 || isExempt[msg.sender]) return 0;
        return amount / 100;
    }
}
`,
  scope: 'body',
  check(body, report) {
    for (const chain of body.all('Binary')) {
      if (chain.operator !== '&&' && chain.operator !== '||') continue;
      const parent = body.parentOf(chain);
      if ((parent?.kind === 'Binary' && parent.operator === chain.operator) || hasComment(body.unit, chain)) continue;
      const operands = operandsOf(chain);
      const order = cheapestFirst(body, operands);
      const cheap = order.find((operand, index) => operand !== operands[index]);
      if (!cheap || runsWhole(body, chain)) continue;
      report({
        at: body.at(chain),
        message: `${quote(body.at(cheap))} reads no storage, and could be tested sooner.`,
        confidence: 'possible',
        saving: { call: GAS.coldRead / 2 },
        rewrite: () => ({
          level: 'safe',
          summary: `Test ${quote(body.at(cheap))} sooner`,
          edits: operands.flatMap((operand, index) => {
            const next = order[index] ?? operand;
            return next === operand ? [] : replace(body.unit, operand, body.text(next));
          }),
        }),
      });
    }
  },
});
