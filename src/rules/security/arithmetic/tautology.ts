import { exactly, type Interval, rangeOfType } from '../../../analysis/ranges-interval.ts';
import { contains } from '../../../core/source-file.ts';
import type { Instruction, IrFunction } from '../../../ir/instructions.ts';
import { codeAt, quote } from '../../evidence.ts';
import type { Rule } from '../../rule.ts';
import { Has } from '../../traits.ts';
import { integerName } from './operations.ts';

const ORDERINGS = new Set(['<', '<=', '>', '>=']);
const REPEATED_SIDE = /^([^=<>!]+)(?:[<>]=?|[=!]=)\1$/;
const PURE_OPCODES = new Set(['load', 'field', 'index', 'length']);

function outcome(operator: string, left: Interval, right: Interval): boolean | undefined {
  if (operator[0] === '>') return outcome(operator.replace('>', '<'), right, left);
  const margin = operator === '<' ? 1n : 0n;
  if (left.high + margin <= right.low) return true;
  return left.low + margin > right.high ? false : undefined;
}

function isSame(first: Instruction, second: Instruction | undefined, depth = 0): boolean {
  if (first === second) return true;
  if (first.opcode !== second?.opcode || first.name !== second.name || depth > 8) return false;
  if (first.opcode === 'variable' || first.opcode === 'named-constant') return first.declaration === second.declaration;
  if (first.opcode === 'constant') return first.value === second.value;
  if (first.opcode === 'environment') return first.name !== 'msg.gas';
  return (
    PURE_OPCODES.has(first.opcode) && first.operands.every((part, at) => isSame(part, second.operands[at], depth + 1))
  );
}

function endsLoop(code: IrFunction, comparison: Instruction): boolean {
  return code.blocks.some(
    ({ terminator }) =>
      terminator?.kind === 'branch' && terminator.form === 'loop' && terminator.condition === comparison,
  );
}

export const tautology: Rule = {
  id: 'tautology',
  class: 'arithmetic',
  severity: 'medium',
  title: 'A comparison always has the same outcome',
  explanation:
    'An unsigned number is never below zero, no number leaves the range of its type, and everything equals itself. A check of this kind checks nothing. It is medium when a value is compared with itself, or when `a - b >= 0` stands in for a guard against underflow in arithmetic that wraps.',
  remedy: 'Compare what was meant: `a >= b` instead of `a - b >= 0`, `> 0` instead of `>= 0`, or the other variable.',
  swc: [],
  cwe: [570, 571],
  owasp: ['SC05'],
  replaces: [
    'slither:tautology',
    'forge:type-based-tautology',
    'slither:tautological-compare',
    'forge:tautological-compare',
    'aderyn:tautology-or-contradiction',
    'aderyn:tautological-compare',
  ],
  bad: `pragma solidity ^0.5.0;

contract Credit {
    mapping(address => uint256) public credit;

    function spend(uint256 amount) external {
        require(credit[msg.sender] - amount >= 0); // finding medium
        credit[msg.sender] -= amount;
    }
}`,
  good: `pragma solidity ^0.5.0;

contract Credit {
    mapping(address => uint256) public credit;

    function spend(uint256 amount) external {
        require(credit[msg.sender] >= amount);
        credit[msg.sender] -= amount;
    }
}`,
  scope: 'function',
  needs: Has.Comparison,
  check(code, report) {
    for (const instruction of code.instructions) {
      const { name, operandType: type, operands, span } = instruction;
      if (!type || name === 'cast' || instruction.overflow === 'assembly') continue;
      const left = operands[0];
      const right = operands[1];
      if (!left || !right) continue;
      const at = { unit: code.unit, span };
      if (isSame(left, right) && REPEATED_SIDE.test(codeAt({ unit: code.unit, span }))) {
        report({ at, message: `${quote(at)} compares a value with itself.` });
        continue;
      }
      const limit = left.opcode === 'constant' ? left : right;
      const subject = limit === left ? right : left;
      // A local that was given a constant is the same instruction, but lies outside the comparison.
      const isLiteral = limit.opcode === 'constant' && contains(span, limit.span);
      if (!isLiteral || !ORDERINGS.has(name) || type.kind !== 'integer' || subject.type.kind === 'unknown') continue;
      const ranges = [rangeOfType(type), exactly(limit.value)] as const;
      const always = limit === right ? outcome(name, ...ranges) : outcome(name, ranges[1], ranges[0]);
      if (always === undefined) continue;
      const isFalseGuard = subject.name === '-' && subject.overflow !== 'checked' && limit.value === 0n;
      // Spelling out the lower end of a range, as in `x >= 0 && x <= cap`, hides no mistake.
      const isRangeEnd = () =>
        code.instructions.some((other) => other.name === '&&' && other.operands.includes(instruction));
      if (always && subject.name !== '-' && limit.value === 0n && isRangeEnd()) continue;
      const consequence = isFalseGuard
        ? ', so it does not catch an underflow'
        : endsLoop(code, instruction)
          ? ', so it cannot end the loop'
          : '';
      report({
        at,
        message: `${quote(at)} is always ${always} for a ${integerName(type)}${consequence}.`,
        severity: isFalseGuard ? 'medium' : 'low',
        cause: code.owner,
      });
    }
  },
};
