import type { Rule } from '../../rule.ts';

export const CALLS_RULES: Rule[] = [];
