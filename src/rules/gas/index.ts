import type { Rule } from '../rule.ts';
import { CALL_RULES } from './calls/index.ts';
import { ERROR_RULES } from './errors/index.ts';
import { EXPRESSION_RULES } from './expressions/index.ts';
import { LAYOUT_RULES } from './layout/index.ts';
import { LOOP_RULES } from './loops/index.ts';
import { STORAGE_RULES } from './storage/index.ts';

/** Of two rewrites of the same code, `optimize` tries the earlier rule's first, so those that save most lead. */
export const GAS_RULES: Rule[] = [
  ...LAYOUT_RULES,
  ...LOOP_RULES,
  ...ERROR_RULES,
  ...STORAGE_RULES,
  ...CALL_RULES,
  ...EXPRESSION_RULES,
];
