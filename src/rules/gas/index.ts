import type { Rule } from '../rule.ts';

export const GAS_RULES: Rule[] = [];
