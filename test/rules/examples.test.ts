import { createRequire } from 'node:module';
import { describe, expect, test } from 'vitest';
import { RULES } from '../../src/rules/index.ts';
import { expectFindings, findingsOf } from '../support/program.ts';

const require = createRequire(import.meta.url);

/** An example that pins a compiler which is not installed is compiled by the nearest one, without its pragma. */
function compilerErrors(source) {
  const minor = /pragma solidity\s*\D*0\.(\d)/.exec(source)?.[1] ?? '8';
  const solc = require({ 4: 'solc-0.4', 5: 'solc-0.5' }[minor] ?? 'solc');
  const content = source.replace(/pragma solidity[^;]*;/, '');
  const files = content.split(/^(?=\/\/ File: )/m).map((part, at) => [`Example${at}.sol`, { content: part }]);
  const input = JSON.stringify({
    language: 'Solidity',
    sources: Object.fromEntries(files),
    settings: { outputSelection: { '*': { '*': ['abi'] } } },
  });
  const { errors = [] } = JSON.parse(minor === '4' ? solc.compileStandardWrapper(input) : solc.compile(input));
  return errors.filter((error) => error.severity === 'error').map((error) => error.formattedMessage);
}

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
    expect([rule.bad, rule.good].flatMap(compilerErrors)).toEqual([]);
  });

  test.runIf(rule.class !== 'gas')('is tagged', () => {
    expect(rule.cwe).not.toEqual([]);
    expect(rule.owasp.join()).toMatch(/^SC(0\d|10)(,SC(0\d|10))*$/);
  });
});
