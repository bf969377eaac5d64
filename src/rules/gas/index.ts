import type { Rule } from '../rule.ts';
import { CALL_RULES } from './calls/index.ts';
import { LAYOUT_RULES } from './layout/index.ts';
import { LOOP_RULES } from './loops/index.ts';
import { STORAGE_RULES } from './storage/index.ts';

export const GAS_RULES: Rule[] = [...LAYOUT_RULES, ...LOOP_RULES, ...STORAGE_RULES, ...CALL_RULES];
