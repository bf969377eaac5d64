import { release, sameType } from '../../../semantics/semantics.ts';
import type { Assignment, Binary } from '../../../syntax/tree.ts';
import { quote } from '../../evidence.ts';
import type { Edit } from '../../rewrite.ts';
import type { Body } from '../body.ts';
import { hasComment, insert, replace } from '../editing/edits.ts';
import { isCompound } from '../editing/expressions.ts';
import { gasRule } from '../gas-rule.ts';
import { largestOf } from './bounds.ts';

const SAVING = 75;

const operandsOf = (node: Binary | Assignment) =>
  node.kind === 'Binary' ? ([node.left, node.right] as const) : ([node.target, node.value] as const);

/** Shifts and masks bind less tightly than arithmetic, so an operand that is one gets parentheses, and so does theirs. */
function withBits(body: Body, node: Binary | Assignment, operator: string, amount: bigint): Edit[] {
  const { unit } = body;
  const [left, right] = operandsOf(node);
  const tail = { start: left.end, end: right.end };
  if (node.kind === 'Assignment') return [replace(unit, tail, ` ${operator}= ${amount}`)];
  const [isOperand, isGroup] = [body.parentOf(node)?.kind === 'Binary', isCompound(left)];
  const opening = '('.repeat(Number(isOperand) + Number(isGroup));
  const closing = `${isGroup ? ')' : ''} ${operator} ${amount}${isOperand ? ')' : ''}`;
  return [...(opening ? [insert(unit, node.start, opening)] : []), replace(unit, tail, closing)];
}

export const powerOfTwo = gasRule({
  id: 'power-of-two-division',
  severity: 'info',
  level: 'safe',
  title: 'A division by a power of two could be a shift or mask',
  explanation:
    'From Solidity 0.8 the legacy pipeline calls a routine that tests the divisor, even a literal one. For an unsigned value a shift or mask gives the same for about 75 gas less. Via-IR does this itself, and is not reported.',
  remedy: 'Write `x >> 1` for `x / 2`, and `x & 7` for `x % 8`.',
  bad: `contract Halves {
    function half(uint256 amount) external pure returns (uint256) {
        return amount / 2; // finding
    }
}
`,
  good: `contract Halves {
    function half(uint256 amount) external pure returns (uint256) {
        return amount >> 1;
    }
}
`,
  scope: 'body',
  check(body, report) {
    const { bindings, compiler } = body;
    if (compiler.viaIR || compiler.lowest < release(8) || body.owner.kind !== 'FunctionDefinition') return;
    for (const node of [...body.all('Binary'), ...body.all('Assignment')]) {
      if (node.operator !== '/' && node.operator !== '%') continue;
      const [left, right] = operandsOf(node);
      const [type, divisor] = [bindings.typeOf(node), bindings.typeOf(right)];
      if (right.kind !== 'Literal' || divisor.kind !== 'rational' || divisor.denominator !== 1n) continue;
      const { numerator } = divisor;
      const isExact = largestOf(type) !== undefined && sameType(type, bindings.typeOf(left));
      if (!isExact || numerator < 2n || (numerator & (numerator - 1n)) !== 0n) continue;
      if (body.isUnchecked(node) || hasComment(body.unit, { start: left.end, end: right.end })) continue;
      const [operator, amount] =
        node.operator === '/' ? ['>>', BigInt(numerator.toString(2).length - 1)] : ['&', numerator - 1n];
      report({
        at: body.at({ start: left.end, end: right.end }),
        message: `${quote(body.at(node))} is cheaper with \`${operator} ${amount}\`.`,
        saving: { call: SAVING },
        rewrite: () => ({
          level: 'safe',
          summary: `Write ${operator} ${amount} for ${node.operator} ${body.text(right)}`,
          edits: withBits(body, node, operator, amount),
        }),
      });
    }
  },
});
