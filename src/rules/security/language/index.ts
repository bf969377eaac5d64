import type { Rule } from '../../rule.ts';

export const LANGUAGE_RULES: Rule[] = [];
