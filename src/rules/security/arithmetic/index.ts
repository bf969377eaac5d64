import type { Rule } from '../../rule.ts';

export const ARITHMETIC_RULES: Rule[] = [];
