import type { Rule } from '../rule.ts';
import { callInLoop } from './call-in-loop.ts';
import { CALL_RULES } from './calls/index.ts';
import { LAYOUT_RULES } from './layout/index.ts';
import { readInLoop } from './read-in-loop.ts';
import { writeInLoop } from './write-in-loop.ts';

export const GAS_RULES: Rule[] = [...LAYOUT_RULES, writeInLoop, readInLoop, callInLoop, ...CALL_RULES];
