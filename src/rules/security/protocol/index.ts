import type { Rule } from '../../rule.ts';

export const PROTOCOL_RULES: Rule[] = [];
