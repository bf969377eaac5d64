import { Effect } from '../../../analysis/footprint.ts';
import { GAS } from '../../../core/gas.ts';
import { codeAt, quote } from '../../evidence.ts';
import { hasComment, replace } from '../editing/edits.ts';
import { gasRule } from '../gas-rule.ts';
import { actionsOf, canOvertake, disturbs, footprintOf } from '../order.ts';
import { isStoredValue } from './loads.ts';

const COMPOUNDS = new Set(['+', '-', '*', '/', '%', '&', '|', '^']);

export const compoundAssignment = gasRule({
  id: 'entry-looked-up-twice',
  severity: 'info',
  level: 'safe',
  title: '`m[k] = m[k] + y` finds the slot twice',
  explanation:
    'Each side hashes the key or checks the index for itself, and `m[k] += y` does it once. A plain state variable gains nothing this way and is not reported.',
  remedy: 'Use the compound assignment.',
  bad: `contract Votes {
    mapping(uint256 => uint256) private votes;

    function vote(uint256 option, uint256 weight) external {
        votes[option] = votes[option] + weight; // finding
    }
}
`,
  good: `contract Votes {
    mapping(uint256 => uint256) private votes;

    function vote(uint256 option, uint256 weight) external {
        votes[option] += weight;
    }
}
`,
  scope: 'body',
  check(body, report) {
    for (const assignment of body.all('Assignment')) {
      const { target, value, operator } = assignment;
      if (operator || value.kind !== 'Binary' || !COMPOUNDS.has(value.operator)) continue;
      if (codeAt(body.at(target)) !== codeAt(body.at(value.left)) || body.bindings.operatorOf(value)) continue;
      const lookups = body.all('IndexAccess', target).length;
      const place = footprintOf(body, value.left);
      if (lookups === 0 || !isStoredValue(body, target) || !place.isRepeatable) continue;
      // With no jump between them, the optimizer merges the two hashes.
      if (body.compiler.optimizes && !footprintOf(body, value).has(Effect.Jumps)) continue;
      report({
        at: body.at(assignment),
        message: `${quote(body.at(target))} is looked up on both sides; \`${value.operator}=\` looks it up once.`,
        saving: { call: lookups * GAS.mappingSlot },
        rewrite() {
          const gap = { start: target.end, end: value.right.start };
          if (disturbs(body, footprintOf(body, value.right), place))
            return 'the right operand may change the entry or its key';
          if (!canOvertake(body, value.left, actionsOf(body).within(value.right))) return 'both operands may revert';
          if (hasComment(body.unit, gap)) return 'a comment would be lost';
          const edits = [replace(body.unit, gap, ` ${value.operator}= `)];
          return { level: 'safe', summary: `Update ${quote(body.at(target))} with ${value.operator}=`, edits };
        },
      });
    }
  },
});
