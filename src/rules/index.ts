import { BYTECODE_RULES } from './bytecode/index.ts';
import { GAS_RULES } from './gas/index.ts';
import type { Rule, RuleData } from './rule.ts';
import { ACCESS_RULES } from './security/access/index.ts';
import { ARITHMETIC_RULES } from './security/arithmetic/index.ts';
import { CALLS_RULES } from './security/calls/index.ts';
import { LANGUAGE_RULES } from './security/language/index.ts';
import { PROTOCOL_RULES } from './security/protocol/index.ts';
import { sparingTestDoubles } from './security/test-doubles.ts';

export const RULES: readonly Rule[] = [
  ...[...CALLS_RULES, ...ACCESS_RULES, ...ARITHMETIC_RULES, ...PROTOCOL_RULES, ...LANGUAGE_RULES].map(
    sparingTestDoubles,
  ),
  ...GAS_RULES,
];

/** With the rules for bytecode: all that a result or a configuration can name. */
export const ALL_RULES: readonly RuleData[] = [...RULES, ...BYTECODE_RULES];
