import type { Rule } from '../../rule.ts';
import { boolComparison } from './bool-comparison.ts';
import { constantExpression } from './constant-expression.ts';
import { costlyOperandFirst } from './costly-operand-first.ts';
import { joinedCondition } from './joined-condition.ts';
import { joinedRequire } from './joined-require.ts';
import { needlessOverflowCheck } from './needless-overflow-check.ts';
import { powerOfTwo } from './power-of-two.ts';
import { redundantCheck } from './redundant-check.ts';
import { repeatedComputation } from './repeated-computation.ts';
import { smallExponent } from './small-exponent.ts';

export const EXPRESSION_RULES: Rule[] = [
  redundantCheck,
  constantExpression,
  costlyOperandFirst,
  repeatedComputation,
  needlessOverflowCheck,
  smallExponent,
  powerOfTwo,
  boolComparison,
  joinedRequire,
  joinedCondition,
];
