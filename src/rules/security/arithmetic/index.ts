import type { Rule } from '../../rule.ts';
import { divisionByZero } from './division-by-zero.ts';
import { enumOutOfRange } from './enum-out-of-range.ts';
import { integerOverflow } from './integer-overflow.ts';
import { lossyCast } from './lossy-cast.ts';
import { mistypedOperator } from './mistyped-operator.ts';
import { narrowArithmetic } from './narrow-arithmetic.ts';
import { narrowLoopCounter } from './narrow-loop-counter.ts';
import { precisionLoss } from './precision-loss.ts';
import { swappedShift } from './swapped-shift.ts';
import { tautology } from './tautology.ts';

export const ARITHMETIC_RULES: Rule[] = [
  divisionByZero,
  enumOutOfRange,
  integerOverflow,
  lossyCast,
  mistypedOperator,
  narrowArithmetic,
  narrowLoopCounter,
  precisionLoss,
  swappedShift,
  tautology,
];
