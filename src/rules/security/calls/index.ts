import type { Rule } from '../../rule.ts';
import { reentrancy } from './reentrancy.ts';
import { uncheckedCall } from './unchecked-call.ts';

export const CALLS_RULES: Rule[] = [reentrancy, uncheckedCall];
