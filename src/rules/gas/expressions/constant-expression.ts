import { GAS } from '../../../core/gas.ts';
import { contains } from '../../../core/source-file.ts';
import { release, sameType, typeToString } from '../../../semantics/semantics.ts';
import type { Expression } from '../../../syntax/tree.ts';
import { quote } from '../../evidence.ts';
import type { Body } from '../body.ts';
import { foldedText, knownValue } from '../constant-values.ts';
import { replace } from '../editing/edits.ts';
import { gasRule } from '../gas-rule.ts';
import { mentionsOf } from '../mentions.ts';

/** In a function, less than an exponentiation is not worth losing the names for. */
const FEWEST_CHECKS = 5;

/** Whether a literal in its place is converted to the same type. */
function keepsType(body: Body, expression: Expression): boolean {
  const { bindings } = body;
  const parent = body.parentOf(expression);
  if (parent?.kind === 'Tuple' && parent.components.length === 1) return keepsType(body, parent);
  if (parent?.kind === 'Binary') {
    const other = parent.left === expression ? parent.right : parent.left;
    return !/\*\*|<<|>>/.test(parent.operator) && sameType(bindings.typeOf(other), bindings.typeOf(expression));
  }
  if (parent?.kind === 'VariableStatement') return parent.variables.every((variable) => variable?.typeName);
  return parent?.kind === 'VariableDeclaration' || parent?.kind === 'Assignment' || parent?.kind === 'Return';
}

export const constantExpression = gasRule({
  id: 'constant-expression',
  severity: 'info',
  level: 'safe',
  title: 'Arithmetic on constants is done at run time',
  explanation:
    'From Solidity 0.8 the legacy pipeline folds arithmetic on literals, but not on typed constants: `10 ** DECIMALS` is worked out, with its overflow checks, wherever it is used. That is about 330 gas each time, and 250 bytes of code. Via-IR folds it, and is not reported.',
  remedy: 'Write the expression with literals.',
  bad: `contract Units {
    uint8 public constant DECIMALS = 18;
    uint256 public constant ONE = 10 ** DECIMALS; // finding
}
`,
  good: `contract Units {
    uint8 public constant DECIMALS = 18;
    uint256 public constant ONE = 1e18;
}
`,
  scope: 'body',
  check(body, report) {
    const { owner, compiler, program } = body;
    if (compiler.viaIR || compiler.lowest < release(8)) return;
    const isConstant = owner.kind === 'VariableDeclaration' && owner.mutability === 'constant';
    let outer: Expression | undefined;
    for (const node of body.all('Binary')) {
      const known = outer && contains(outer, node) ? undefined : knownValue(body, node);
      if (!known) continue;
      outer = node;
      // What it names is folded where that is declared.
      const inherited = body
        .all('Identifier', node)
        .reduce((sum, name) => sum + (knownValue(body, name)?.checks ?? 0), 0);
      if (known.checks - inherited < (isConstant ? 1 : FEWEST_CHECKS) || body.isUnchecked(node)) continue;
      const folded = foldedText(body, node, known);
      const text = keepsType(body, node) ? folded : `${typeToString(body.bindings.typeOf(node))}(${folded})`;
      const gas = known.checks * GAS.overflowCheck;
      report({
        at: body.at(node),
        message: `${quote(body.at(node))} is worked out each time, though its value is known.`,
        saving: owner.kind === 'FunctionDefinition' || isConstant ? { call: gas } : { deploy: gas },
        rewrite: () => ({
          level: 'safe',
          summary: `Write ${quote(body.at(node))} with literals`,
          edits: [replace(body.unit, node, text)],
          affects: isConstant ? [...mentionsOf(program, owner)] : [],
        }),
      });
    }
  },
});
