import { expect, test } from 'vitest';
import { formatRulePage } from '../../../src/report/rule-page.ts';
import { ALL_RULES, RULES } from '../../../src/rules/index.ts';
import { solassay } from '../../cli/run.ts';

const words = (text) => text.split(/\s+/).join(' ');

test('lists every rule', () => {
  const { stdout, status } = solassay(['rules']);
  expect(status).toBe(0);
  expect([...stdout.matchAll(/^ {2}(\S+)/gm)].map(([, id]) => id).sort()).toEqual(ALL_RULES.map(({ id }) => id).sort());
});

test.each(['unset-storage-pointer', 'slither:uninitialized-storage', 'uninitialized-storage'])('finds %s', (id) => {
  const { stdout, status } = solassay(['rules', id]);
  expect(status).toBe(0);
  expect(stdout).toMatch(/^unset-storage-pointer: .*\n.*SWC-109, CWE-824/);
});

test('refuses an unknown id and suggests near ones', () => {
  expect(solassay(['rules', 'collision'])).toMatchObject({
    status: 2,
    stdout: '',
    stderr: expect.stringMatching(/^error: there is no rule "collision"; try .*selector-collision/),
  });
});

test('pages keep every word, and hold nothing that a terminal acts on', () => {
  for (const rule of RULES) {
    const page = formatRulePage(rule, false);
    expect(words(page)).toContain(words(rule.explanation));
    expect(words(page)).toContain(words(rule.remedy));
    expect(page.replaceAll('\n', '')).not.toMatch(/[\p{Cc}\p{Cf}]/u);
  }
});
