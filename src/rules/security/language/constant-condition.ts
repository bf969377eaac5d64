import { contains, type Span } from '../../../core/source-file.ts';
import type { Instruction } from '../../../ir/instructions.ts';
import type { SourceUnit } from '../../../syntax/tree.ts';
import { codeAt, quote } from '../../evidence.ts';
import type { Report, Rule } from '../../rule.ts';
import { Has } from '../../traits.ts';

function isLiteralIn(value: Instruction | undefined, span: Span): value is Instruction {
  return value?.opcode === 'constant' && value.type.kind === 'bool' && contains(span, value.span);
}

function flag(unit: SourceUnit, span: Span, literal: Instruction, report: Report): void {
  const at = { unit, span };
  const isAssigned = codeAt({ unit, span: { start: span.start, end: literal.span.start } }).endsWith('=');
  report({
    at,
    message: `${quote(at)} ${isAssigned ? 'assigns where it should compare, and ' : ''}is always ${literal.value === 1n}.`,
    // A bare `if (false)` is plain to see, and is how old code silences warnings.
    severity: isAssigned ? 'medium' : span === literal.span ? 'info' : 'low',
  });
}

export const constantCondition: Rule = {
  id: 'constant-condition',
  class: 'other',
  severity: 'medium',
  title: 'Condition decided by a literal',
  explanation:
    'A literal `true` or `false` fixes the outcome of this condition, so a check is off or a branch is dead. It is left over from testing, or `=` was typed for `==`, which also changes the variable.',
  remedy: 'Restore the real condition, or remove the dead code.',
  swc: [129],
  cwe: [481, 570, 571],
  owasp: ['SC02'],
  replaces: ['slither:boolean-cst', 'aderyn:misused-boolean', 'forge:boolean-cst'],
  bad: `pragma solidity ^0.8.20;
contract Sale {
    bool public open;

    function buy() external payable {
        require(open = true); // finding medium
    }
}`,
  good: `pragma solidity ^0.8.20;
contract Sale {
    bool public open;

    function buy() external payable {
        require(open);
    }
}`,
  scope: 'function',
  needs: Has.BoolLiteral,
  check({ blocks, unit }, report) {
    for (const { instructions, terminator } of blocks) {
      if (
        terminator?.kind === 'branch' &&
        terminator.form === 'if' &&
        isLiteralIn(terminator.condition, terminator.span)
      )
        flag(unit, terminator.span, terminator.condition, report);
      for (const { opcode, name, operands, span } of instructions) {
        if (opcode !== 'check' && (opcode !== 'operation' || (name !== '&&' && name !== '||'))) continue;
        // `require(false)` is a revert, and `x && true` is still `x`.
        const deciding = name === '&&' ? 0n : 1n;
        for (const operand of operands)
          if (isLiteralIn(operand, span) && operand.value === deciding) flag(unit, span, operand, report);
      }
    }
  },
};
