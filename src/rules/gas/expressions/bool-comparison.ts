import { GAS } from '../../../core/gas.ts';
import { quote } from '../../evidence.ts';
import { hasComment, insert, replace } from '../editing/edits.ts';
import { isCompound } from '../editing/expressions.ts';
import { gasRule } from '../gas-rule.ts';

const SAVING = { call: 12, deploy: 4 * GAS.codeByte };

export const boolComparison = gasRule({
  id: 'bool-comparison',
  severity: 'info',
  level: 'safe',
  title: 'A condition is compared with true or false',
  explanation:
    'The legacy pipeline cleans both sides and compares them, for about 12 gas. Via-IR drops the comparison, and is not reported.',
  remedy: 'Use the condition itself, or its negation.',
  replaces: ['slither:boolean-equal', 'forge:boolean-equal'],
  bad: `contract Door {
    bool public isOpen;

    function open() external {
        require(isOpen == false); // finding
        isOpen = true;
    }
}
`,
  good: `contract Door {
    bool public isOpen;

    function open() external {
        require(!isOpen);
        isOpen = true;
    }
}
`,
  scope: 'body',
  check(body, report) {
    const { unit } = body;
    for (const node of body.compiler.viaIR ? [] : body.all('Binary')) {
      if (node.operator !== '==' && node.operator !== '!=') continue;
      const [literal, other] = node.right.kind === 'Literal' ? [node.right, node.left] : [node.left, node.right];
      if (literal.kind !== 'Literal' || literal.form !== 'boolean' || isCompound(other)) continue;
      const dropped =
        literal === node.right ? { start: other.end, end: node.end } : { start: node.start, end: other.start };
      if (hasComment(unit, dropped)) continue;
      const isNegated = (literal.text === 'true') !== (node.operator === '==');
      report({
        at: body.at(node),
        message: `${quote(body.at(node))} needs no comparison.`,
        cause: body.owner.container ?? unit,
        saving: SAVING,
        rewrite: () => ({
          level: 'safe',
          summary: `Drop the comparison with ${literal.text}`,
          edits: [...(isNegated ? [insert(unit, other.start, '!')] : []), replace(unit, dropped, '')],
        }),
      });
    }
  },
});
