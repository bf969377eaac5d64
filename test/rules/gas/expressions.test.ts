import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { bodyOf } from '../../../src/rules/gas/body.ts';
import { negatedText } from '../../../src/rules/gas/editing/expressions.ts';
import { boolComparison } from '../../../src/rules/gas/expressions/bool-comparison.ts';
import { constantExpression } from '../../../src/rules/gas/expressions/constant-expression.ts';
import { costlyOperandFirst } from '../../../src/rules/gas/expressions/costly-operand-first.ts';
import { joinedCondition } from '../../../src/rules/gas/expressions/joined-condition.ts';
import { joinedRequire } from '../../../src/rules/gas/expressions/joined-require.ts';
import { needlessOverflowCheck } from '../../../src/rules/gas/expressions/needless-overflow-check.ts';
import { powerOfTwo } from '../../../src/rules/gas/expressions/power-of-two.ts';
import { redundantCheck } from '../../../src/rules/gas/expressions/redundant-check.ts';
import { repeatedComputation } from '../../../src/rules/gas/expressions/repeated-computation.ts';
import { smallExponent } from '../../../src/rules/gas/expressions/small-exponent.ts';
import { programOf } from '../../support/program.ts';
import { expectRewrite } from './support.ts';

const VIA_IR = { optimizer: { enabled: true, runs: 200 }, viaIR: true };

const source = (statements) => `contract A {
    uint8 constant DIGITS = 18;
    uint total;
    bool isOpen;
    mapping(uint => uint) held;
    uint[] list;
    function bump() public returns (uint) { return total = 7; }
    function f(uint a, uint b, uint8 small, int signed, bool flag) external returns (uint r) {
        ${statements}
    }
}`;

/** Each case is a function's body. One without marks is a near miss, which must stay. */
function rewrites(rule, cases) {
  describe(rule.id, () => {
    test.each(cases)('%s', (statements) => expectRewrite(rule, source(statements)));
  });
}

rewrites(needlessOverflowCheck, [
  `require(held[a] >= b);
        «¦unchecked {
            »held[a] -= b; // spent«¦
        }»
        if (a <= b) revert();
        «uint gap = a - b;¦uint gap;
        unchecked {
            gap = a - b;
        }»
        if (b != 0)« r = b - 1;¦ {
            unchecked {
                r = b - 1;
            }
        }»
        else «¦{
            unchecked {
                »r = uint(small) * 1000 + a % 10;«¦
            }
        }»`,
  'require(a <= b); r = a - b;',
  'require(a >= b || flag); r = a - b;',
  'if (flag) require(a >= b); r = a - b;',
  'if (a < b) { total = 1; } r = a - b;',
  'require(a >= b); b = total; r = a - b;',
  'require(total >= b); bump(); r = total - b;',
  'require(total >= b); r = total - b + bump();',
  'require(held[a] >= b); held[total] = 0; r = held[a] - b;',
  'require(total >= b); msg.sender.call(""); r = total - b;',
  'require(a >= b); while (flag) a -= b;',
  'require(a >= b); { uint a = total; r = a - b; }',
  'require(a >= b); r = a - b + total;',
  'require(signed >= 1 && a >= b); signed = int(a - b) / signed;',
  'r = small * 2;',
  'require(small < a); r = small + 1;',
  'require(a < 2 ** 128); r = a * 2 ** 129;',
]);

rewrites(redundantCheck, [
  `require(a > b && isOpen);
«        require(b <= a, "implied");
        if (!isOpen) revert();
        require(small >= 0 && small <= 255);
¦»        r = 1;`,
  'require(a >= b); require(a > b);',
  'require(a > b); require(b >= a);',
  'require(total > 9); bump(); require(total > 9);',
  'require(signed >= 0);',
  'require(a - b >= 0);',
  'require(list[a] >= 0);',
  'require(a >= 0, string(abi.encode(bump())));',
]);

rewrites(constantExpression, [
  'r = a * «10 ** DIGITS¦10 ** 18 /* DIGITS */»; r = small * «10 ** DIGITS¦uint256(10 ** 18 /* DIGITS */)»;',
  'r = DIGITS ** 2;',
  'r = 10 ** small;',
  'r = DIGITS + 1;',
]);

rewrites(repeatedComputation, [
  `«¦uint256 product = a * b;
        »total = «a * b¦product»;
        «¦bytes32 hash = keccak256(abi.encode(a));
        »held[uint(«keccak256(abi.encode(a))¦hash»)] = 1;
        r = «a * b¦product» % uint(«keccak256(abi.encode(a))¦hash»);`,
  'r = a * b; a = 1; total = a * b;',
  'r = total * b; bump(); r = total * b;',
  'if (flag) r = a * b; total = a * b;',
  'r = a * b; unchecked { total = a * b; }',
]);

rewrites(smallExponent, [
  'r = b / «a ** 2¦(a * a)»; r = «small ** 3¦small * small * small»;',
  'r = bump() ** 2;',
  'r = a ** 4;',
]);

rewrites(powerOfTwo, [
  'r = «a * b / 4¦((a * b) >> 2)» + «a % 8¦(a & 7)»; r «/= 2¦>>= 1»;',
  'signed = signed / 2;',
  'r = small / 256 * 200;',
  'r = a / 6;',
]);

rewrites(boolComparison, [
  'flag = «isOpen == false¦!isOpen» && «true == flag¦flag» && «(a > b) != true¦!(a > b)»;',
  'flag = isOpen == flag;',
]);

rewrites(joinedRequire, [
  `if (flag)« require(a > 0 && (b > 0 || isOpen));¦ {
            require(a > 0);
            require(b > 0 || isOpen);
        }» else r = 1;`,
  'require(a > 0 && b > 0, "both");',
  'require(a > 0 && b > 0 || flag);',
]);

rewrites(joinedCondition, [
  `if (flag« && ¦) {
            if (»a > b) {
            «¦    »r = 1;
        «¦    }
        »}`,
  'if (flag && a > b) { r = 1; } else { r = 2; }',
]);

rewrites(costlyOperandFirst, [
  'if («isOpen && held[a] > 0 && flag¦flag && isOpen && held[a] > 0») r = 1;',
  'require(«isOpen || flag¦flag || isOpen»);',
  'require(isOpen && flag);',
  'if (isOpen || flag) revert();',
  'if (isOpen && a / b > 1) r = 1;',
  'if (list[a] > 0 && flag) r = 1;',
  'if (bump() > 0 && flag) r = 1;',
]);

test('what via-IR or a compiler before 0.8 does by itself is left to it', () => {
  const statements = 'r = a / 2 + 10 ** uint(DIGITS);';
  for (const rule of [powerOfTwo, constantExpression]) {
    expectRewrite(rule, source(statements), VIA_IR);
    expectRewrite(rule, `pragma solidity ^0.7.0; ${source(statements)}`);
  }
});

test('a negated condition is the opposite for all values', () => {
  const { condition } = fc.letrec((tie) => ({
    condition: fc.oneof(
      { maxDepth: 4 },
      fc.constantFrom('p', 'q', '!p', 'true', 'a > 0', 'a <= b', 'a != b', '!(a < b)'),
      fc.tuple(tie('condition'), fc.constantFrom(' && ', ' || '), tie('condition')).map((parts) => parts.join('')),
      tie('condition').map((inner) => `(${inner})`),
      tie('condition').map((inner) => `!(${inner})`),
      tie('condition').map((inner) => `(p ? ${inner} : q)`),
    ),
  }));
  fc.assert(
    fc.property(condition, (text) => {
      const program = programOf(`function f(bool p, bool q, uint a, uint b) pure { require(${text}); }`);
      const body = bodyOf(program, program.userUnits[0].members[0]);
      // JavaScript gives these operators the same meaning and precedence.
      const differ = new Function(
        'p',
        'q',
        'a',
        'b',
        `return (${text}) !== (${negatedText(body, body.all('Call')[0].arguments[0])})`,
      );
      for (let bits = 0; bits < 16; bits++)
        expect(differ(!(bits & 1), !(bits & 2), (bits >> 2) & 1, bits >> 3)).toBe(true);
    }),
    { seed: 1, numRuns: 150 },
  );
});
