import { release, sameType } from '../../../semantics/semantics.ts';
import { quote } from '../../evidence.ts';
import { bare } from '../body.ts';
import { hasComment } from '../editing/edits.ts';
import { replaceByCompound } from '../editing/expressions.ts';
import { gasRule } from '../gas-rule.ts';

const SAVING = { checked: 230, unchecked: 50 };

export const smallExponent = gasRule({
  id: 'small-exponent',
  severity: 'info',
  level: 'safe',
  title: 'A square or cube is computed by exponentiation',
  explanation:
    'A checked `x ** 2` runs a general loop: about 230 gas and 240 bytes of code more than `x * x`, which overflows for the same values.',
  remedy: 'Multiply.',
  bad: `contract Curve {
    function price(uint256 supply) external pure returns (uint256) {
        return supply ** 2; // finding
    }
}
`,
  good: `contract Curve {
    function price(uint256 supply) external pure returns (uint256) {
        return supply * supply;
    }
}
`,
  scope: 'body',
  check(body, report) {
    const { bindings } = body;
    for (const node of body.all('Binary')) {
      if (node.operator !== '**' || hasComment(body.unit, node)) continue;
      const [base, exponent] = [bare(node.left), bindings.typeOf(node.right)];
      const times = exponent.kind === 'rational' && exponent.denominator === 1n ? Number(exponent.numerator) : 0;
      const variable = base.kind === 'Identifier' ? body.variableOf(base) : undefined;
      const isOnStack = variable !== undefined && variable.role !== 'state';
      if ((times !== 2 && times !== 3) || !isOnStack || !sameType(bindings.typeOf(base), bindings.typeOf(node)))
        continue;
      const product = Array(times).fill(variable.name).join(' * ');
      const isChecked = body.compiler.highest >= release(8) && !body.isUnchecked(node);
      report({
        at: body.at(node),
        message: `${quote(body.at(node))} costs more than \`${product}\`.`,
        saving: { call: isChecked ? SAVING.checked : SAVING.unchecked },
        rewrite: () => ({
          level: 'safe',
          summary: `Write ${product}`,
          edits: [replaceByCompound(body, node, product)],
        }),
      });
    }
  },
});
