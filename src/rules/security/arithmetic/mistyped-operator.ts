import type { Assignment, Binary, Expression, SourceUnit } from '../../../syntax/tree.ts';
import { quote } from '../../evidence.ts';
import type { Report, Rule } from '../../rule.ts';
import { offsetsOf, walkAround } from '../../text-search.ts';

/** Either slip has one of these in its text. */
const SUSPECTS = ['^', '=+', '=-'];

function decimalOf(expression: Expression): string | undefined {
  return expression.kind === 'Literal' && expression.form === 'number' && /^[\d_]+$/.test(expression.text)
    ? expression.text
    : undefined;
}

/** `^` binds more loosely than arithmetic, so in `5 * 10 ^ 18` the intended base is the last factor. */
function outermost(expression: Expression, side: 'left' | 'right'): Expression {
  let part = expression;
  while (part.kind === 'Binary') part = part[side];
  return part;
}

function inspect(unit: SourceUnit, node: Binary | Assignment, report: Report): void {
  const at = { unit, span: node };
  if (node.kind === 'Binary' && node.operator === '^') {
    const base = decimalOf(outermost(node.left, 'right'));
    if (base === '10' || (base === '2' && decimalOf(outermost(node.right, 'left'))))
      report({ at, message: `${quote(at)} is an exclusive or. A power is written \`**\`.` });
  } else if (node.kind === 'Assignment' && !node.operator) {
    const slip = /^=([+-])[\s/]/.exec(unit.file.text.slice(node.value.start - 1, node.value.start + 2))?.[1];
    if (slip) report({ at, message: `${quote(at)} overwrites the variable. \`${slip}=\` was probably meant.` });
  }
}

export const mistypedOperator: Rule = {
  id: 'mistyped-operator',
  class: 'arithmetic',
  severity: 'medium',
  title: 'An operator is mistyped',
  explanation:
    'Two slips compile and give a quite different number. `^` is exclusive or, so `10 ^ 18` is 24. And `total =+ amount` or `total =- amount` assigns a signed value where `+=` or `-=` would adjust the old one.',
  remedy: 'Write `**` for a power, and `+=` or `-=` to adjust a variable.',
  swc: [129],
  cwe: [480],
  owasp: ['SC02'],
  replaces: [
    'slither:incorrect-exp',
    'forge:incorrect-exp',
    'slither:incorrect-unary',
    'aderyn:incorrect-caret-operator',
    'aderyn:dangerous-unary-operator',
    'forge:dangerous-unary-operator',
  ],
  bad: `pragma solidity ^0.4.24;

contract Pot {
    uint256 public cap = 5 * 10 ^ 18; // finding
    uint256 public total;

    function add() external payable {
        total =+ msg.value; // finding
    }
}`,
  good: `pragma solidity ^0.4.24;

contract Pot {
    uint256 public cap = 5 * 10 ** 18;
    uint256 public total;

    function add() external payable {
        total += msg.value;
    }
}`,
  scope: 'unit',
  check(unit, report) {
    const offsets = SUSPECTS.flatMap((text) => offsetsOf(unit, text));
    walkAround(unit, offsets, (node) => {
      if (node.kind === 'Binary' || node.kind === 'Assignment') inspect(unit, node, report);
    });
  },
};
