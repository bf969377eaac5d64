import type { Program } from '../../analysis/program.ts';
import type { Check, Report, Rule } from '../rule.ts';
import { type Body, bodiesOf } from './body.ts';
import { isCompiled } from './mentions.ts';

type Description = Pick<Rule, 'id' | 'title' | 'explanation' | 'remedy' | 'bad' | 'good' | 'level'> & {
  /** `gas` by default. A saving of a few dozen gas is `info`. */
  severity?: 'gas' | 'info';
  replaces?: string[];
};

/** Once for the syntax of each function, modifier and initial value that the compiler keeps. */
type BodyCheck = { scope: 'body'; check(body: Body, report: Report): void };

const withPragma = (example: string) =>
  example.startsWith('pragma') ? example : `pragma solidity ^0.8.20;\n\n${example}`;

/** Fills in what all gas rules share. An example without a pragma gets one for 0.8.20. */
export function gasRule(rule: Description & (Check | BodyCheck)): Rule {
  const shared = { class: 'gas', severity: 'gas', swc: [], cwe: [], owasp: [], replaces: [] } satisfies Partial<Rule>;
  const examples = { bad: withPragma(rule.bad), good: withPragma(rule.good) };
  if (rule.scope !== 'body') return { ...shared, ...rule, ...examples };
  return {
    ...shared,
    ...rule,
    ...examples,
    scope: 'unit',
    check(unit, report, program: Program) {
      for (const body of bodiesOf(program, unit)) if (isCompiled(body)) rule.check(body, report);
    },
  };
}
