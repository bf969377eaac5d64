import type { Rule } from '../../rule.ts';
import { memoryParameter } from './memory-parameter.ts';
import { selfCall } from './self-call.ts';

export const CALL_RULES: Rule[] = [selfCall, memoryParameter];
