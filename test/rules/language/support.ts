import { LANGUAGE_RULES } from '../../../src/rules/security/language/index.ts';
import { expectFindings } from '../../support/program.ts';

export const ruleOf = (id) => LANGUAGE_RULES.find((rule) => rule.id === id);

export function check(id, source, version = '^0.8.20') {
  expectFindings(ruleOf(id), `pragma solidity ${version};${source}`);
}
