import type { Rule } from '../../rule.ts';
import { arithmeticWrapper } from './arithmetic-wrapper.ts';
import { copiedCheck } from './copied-check.ts';
import { copiedExternalCall } from './copied-external-call.ts';
import { copiedParameter } from './copied-parameter.ts';
import { doubleOverflowCheck } from './double-overflow-check.ts';
import { inlinedModifier } from './inlined-modifier.ts';
import { memoryParameter } from './memory-parameter.ts';
import { selfCall } from './self-call.ts';
import { trivialWrapper } from './trivial-wrapper.ts';

export const CALL_RULES: Rule[] = [
  selfCall,
  memoryParameter,
  copiedParameter,
  doubleOverflowCheck,
  arithmeticWrapper,
  inlinedModifier,
  copiedExternalCall,
  copiedCheck,
  trivialWrapper,
];
