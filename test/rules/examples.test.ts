import { describe, expect, test } from 'vitest';
import { RULES } from '../../src/rules/index.ts';
import { compilerErrors } from '../support/compiler.ts';
import { expectFindings, findingsOf } from '../support/program.ts';

test('rule ids are unique and in kebab case', () => {
  const ids = RULES.map((rule) => rule.id);
  expect(ids).toEqual([...new Set(ids)].filter((id) => /^[a-z\d]+(-[a-z\d]+)*$/.test(id)));
});

describe.each(RULES.map((rule) => [rule.id, rule]))('%s', (_, rule) => {
  test('reports the marked lines of its bad example', () => {
    expect(rule.bad).toContain('// finding');
    expectFindings(rule, rule.bad);
  });

  test('is quiet on its good example', () => {
    expect(findingsOf(rule, rule.good)).toEqual([]);
  });

  test('has examples that compile', () => {
    expect([rule.bad, rule.good].flatMap((example) => compilerErrors(example))).toEqual([]);
  });

  test.runIf(rule.class !== 'gas')('is tagged', () => {
    expect(rule.cwe).not.toEqual([]);
    expect(rule.owasp.join()).toMatch(/^SC(0\d|10)(,SC(0\d|10))*$/);
  });
});
